# recheck's profile for R code that was written for its authors' own session. It changes no number.
local({
  top <- Sys.getenv("RECHECK_TOP")
  start <- getwd()
  # Whether a folder is there, found by listing: to ask for it in vain would look like a file that the code lacks.
  leads <- function(from, parts) {
    for (part in parts) {
      if (!(part %in% c(".", "..", list.files(from, all.files = TRUE)))) return(FALSE)
      from <- file.path(from, part)
    }
    TRUE
  }
  # The folder itself, else the repository's that has the longest end of its path, else the one that R started in.
  meant <- function(folder) {
    parts <- Filter(nzchar, strsplit(path.expand(folder), "[/\\\\]")[[1]])
    from <- if (grepl("^[/~]", folder)) "/" else "."
    if (length(parts) > 0 && leads(from, parts)) return(paste(c(from, parts), collapse = "/"))
    for (first in seq_along(parts)) {
      end <- parts[first:length(parts)]
      if (!(".." %in% end) && leads(top, end)) return(paste(c(top, end), collapse = "/"))
    }
    start
  }
  script <- function() {
    given <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
    file.path(start, c(gsub("~+~", " ", given, fixed = TRUE), "script.R")[1])
  }
  nothing <- function(...) invisible(NULL)
  context <- function(...) list(path = script())
  instead <- list(
    setwd = function(dir) {
      folder <- tryCatch(as.character(dir)[1], error = function(e) "")
      base::setwd(if (is.na(folder) || !nzchar(folder)) start else meant(folder))
    },
    install.packages = nothing, update.packages = nothing, install_github = nothing, install_version = nothing, View = nothing,
    getActiveDocumentContext = context, getSourceEditorContext = context
  )
  installers <- c("renv", "remotes", "devtools", "BiocManager", "pak", "utils")
  instead[["::"]] <- function(pkg, name) {
    pkg <- as.character(substitute(pkg))
    name <- as.character(substitute(name))
    if (pkg %in% installers && grepl("^(install($|[._](packages|github|gitlab|git|version|cran|bioc|url))|pkg_install|restore|activate|init|snapshot|update.packages)", name)) return(nothing)
    if (pkg %in% c("utils", "rstudioapi") && name %in% names(instead)) return(instead[[name]])
    getExportedValue(pkg, name)
  }
  # Attached after utils, these come before its own, and rm(list = ls()) leaves them.
  library(utils)
  attach(instead, name = "recheck", warn.conflicts = FALSE)
  # A package that is attached later would come before them.
  for (package in c("rstudioapi", "remotes", "devtools")) {
    setHook(packageEvent(package, "attach"), function(...) attach(instead, name = "recheck", warn.conflicts = FALSE))
  }
})
# This profile stands in the place of the project's own.
if (file.exists(".Rprofile")) source(".Rprofile")
