package sandbox

import (
	"net"
	"slices"
	"strconv"
	"strings"
)

// CertificateVariables name files or folders, which become readable too.
var CertificateVariables = []string{
	"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO",
	"GIT_SSL_CAPATH", "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE",
}

// allowList is all that passes from the user's environment, besides the locale and the certificates.
// Settings such as PIP_INDEX_URL and GOPROXY are left out because they often hold a password.
var allowList = []string{
	"PATH", "LANG", "LANGUAGE", "TZ", "TERM", "NO_COLOR", "USER", "LOGNAME",
	// Which GPUs and how many cores to use.
	"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "NVIDIA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
	"GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION", "ZE_AFFINITY_MASK", "ONEAPI_DEVICE_SELECTOR",
	"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS",
	// Which toolchain to use.
	"LD_LIBRARY_PATH", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "GOROOT", "GOTOOLCHAIN",
	"RUSTUP_TOOLCHAIN", "JAVA_HOME", "CUDA_HOME", "ROCM_PATH",
}

// quietTools keep programs from looking for updates, as they would in every new home folder.
// That connection is refused, and would then be taken for the reason of any failure.
var quietTools = []string{"NPM_CONFIG_UPDATE_NOTIFIER=false", "PIP_DISABLE_PIP_VERSION_CHECK=1"}

// LocaleCategories are spelled out because LC_ is a common way to carry anything through ssh.
var LocaleCategories = []string{"LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME"}

func allowedVariables(env []string) []string {
	return passedVariables(env, slices.Concat(allowList, LocaleCategories, CertificateVariables))
}

// Passed returns those of the user's variables that a confined step gets.
func Passed(env []string, grants Grants) []string {
	return append(allowedVariables(env), passedVariables(env, grants.Env)...)
}

func passedVariables(env, names []string) []string {
	var passed []string
	for _, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(names, name) {
			passed = append(passed, entry)
		}
	}
	return passed
}

// proxyVariables point programs at the proxy. The loopback is left out, being the step's own.
func proxyVariables(port uint16) []string {
	address := "http://" + net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port)))
	const loopback = "localhost,127.0.0.1,::1"
	return []string{
		"HTTP_PROXY=" + address, "HTTPS_PROXY=" + address, "NO_PROXY=" + loopback,
		"http_proxy=" + address, "https_proxy=" + address, "no_proxy=" + loopback,
	}
}
