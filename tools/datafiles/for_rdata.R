# Writes R's test files into the current folder, and beside some of them what readRDS or load finds there.
quoted <- function(x) encodeString(enc2utf8(x), quote = '"')
listed <- function(items) paste0("[", paste(items, collapse = ","), "]")
keyed <- function(keys, items) paste0("{", paste0(quoted(keys), rep(":", length(keys)), items, collapse = ","), "}")
doubles <- function(x) ifelse(is.nan(x), "NaN", ifelse(is.na(x), "null", sub("Inf", "Infinity", sprintf("%.17e", x))))

viewed <- function(x) {
  if (is.null(x)) return("null")
  plain <- if (is.atomic(x) || is.list(x)) unclass(x)
  values <- switch(typeof(x),
    double = listed(doubles(plain)),
    complex = listed(doubles(rbind(Re(plain), Im(plain)))),
    integer = , logical = listed(ifelse(is.na(plain), "null", tolower(plain))),
    character = listed(ifelse(is.na(plain), "null", quoted(plain))),
    list = if (is.null(names(x)) || anyDuplicated(c("", names(x)))) listed(lapply(plain, viewed)) else keyed(names(x), lapply(plain, viewed)),
    language = listed(lapply(as.list(`attributes<-`(x, NULL)), viewed)),
    environment = if (environmentName(x) == "") keyed(ls(x), lapply(ls(x), function(name) if (is.environment(x[[name]])) "{}" else viewed(x[[name]]))) else return("{}")
  )
  members <- c(type = quoted(typeof(x)), values = values, name = if (is.symbol(x)) quoted(as.character(x)), body = if (typeof(x) == "closure") viewed(body(x)))
  kept <- attributes(x)[setdiff(names(attributes(x)), "row.names")]
  if (length(kept)) members <- c(members, attributes = keyed(names(kept), lapply(kept, viewed)))
  keyed(names(members), members)
}

write <- function(x, name, ...) {
  saveRDS(x, name, ...)
  if (!startsWith(name, "changed")) writeLines(viewed(readRDS(name)), paste0(name, ".json"), useBytes = TRUE)
}

frame <- function(score = c(1.5, NA, NaN), levels = c("low", "high")) data.frame(id = 1:3, score = score, dose = factor(c(1, 2, 1), labels = levels))
write(frame(), "reference.rds", compress = FALSE)
for (way in c("gzip", "bzip2", "xz")) write(frame(), paste0("equal-", way, ".rds"), compress = way)
write(frame(), "equal-version-2.rds", version = 2)
write(frame(score = c(1.50015, NA, NaN)), "changed-value.rds")
write(frame(score = c(1.5, NaN, NaN)), "changed-na.rds")
write(frame(levels = c("low", "High")), "changed-label.rds")
saveRDS(frame(), "equal-ascii.rds", ascii = TRUE, compress = FALSE)
writeBin(serialize(frame(), NULL, xdr = FALSE), "equal-native.rds")
saveRDS(1:2e9, "excessive.rds")

setClass("Point", representation(x = "numeric"))
circle <- new.env()
circle$self <- circle
circle$n <- 2L
double <- function(x, by = 2) { y <- x * by; for (i in 1:2) y <- y + sum(x, na.rm = TRUE); y }
model <- y ~ x
types <- function(f) list(
  flags = c(TRUE, NA, FALSE), wave = c(1 + 2i, -0.5i), text = c("a", NA, "NA", "", "\u00e9", iconv("\u00e9", "UTF-8", "latin1")),
  matrix = matrix(c(0.1, Inf, -Inf, 1e-300), 2, dimnames = list(c("a", "b"), NULL)), down = 5:-1, large = 3e9:(3e9 + 2), sorted = sort(c(3, 1, 2)),
  spelled = as.character(c(7L, 100000L, NA)), whole = as.character(c(100000, 1200000, -3)), twice = list(a = 1, a = NULL, 3), day = as.Date("2024-01-02"),
  point = new("Point", x = 1), circle = circle, f = f, sum = sum, bytes = as.raw(1:3), stats = asNamespace("stats"),
  fit = lm(model, data.frame(x = 1:4, y = c(1, 3, 2, 5)))
)
write(types(double), "types.rds")
saveRDS(types(compiler::cmpfun(double)), "types-compiled.rds")
saveRDS(types(double), "types-version-2.rds", version = 2)
saveRDS(types(compiler::cmpfun(double)), "types-ascii.rds", ascii = NA)
write(c(" a b", "", "q\"\\\n\t1", "\u00e9"), "escapes.rds", ascii = TRUE)

plants <- frame()
seed <- 7L
save(plants, seed, file = "reference.rdata", compress = FALSE)
save(seed, plants, file = "equal-order.rdata", version = 2)
save(seed, plants, file = "equal-ascii.rdata", ascii = TRUE)
loaded <- mget(load("reference.rdata"))
writeLines(keyed(names(loaded), lapply(loaded, viewed)), "reference.rdata.json")
seed <- 8L
save(plants, seed, file = "changed-value.rdata")
