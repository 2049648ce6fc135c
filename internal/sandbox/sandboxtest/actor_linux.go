package sandboxtest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Act tries one action with one argument, and ends the process: with 0 if it worked, and else with 1.
func Act(args []string) {
	if len(args) != 2 || actions[args[0]] == nil {
		fmt.Fprintf(os.Stderr, "no action %q\n", args)
		syscall.Exit(2)
	}
	if err := actions[args[0]](os.ExpandEnv(args[1])); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

var actions = map[string]func(arg string) error{
	"read":     func(path string) error { return second(os.ReadFile(path)) },
	"list":     func(path string) error { return second(os.ReadDir(path)) },
	"stat":     func(path string) error { return second(os.Stat(path)) },
	"write":    func(path string) error { return os.WriteFile(path, []byte("written"), 0o644) },
	"remove":   os.Remove,
	"truncate": func(path string) error { return os.Truncate(path, 0) },
	"link":     func(path string) error { return os.Link(path, "link") },
	"chmod":    func(path string) error { return os.Chmod(path, 0o600) },
	"chown":    func(path string) error { return os.Chown(path, os.Getuid(), os.Getgid()) },
	"touch":    touch,
	"fchmod":   fchmod,
	"chmod-by-link": func(path string) error {
		return errors.Join(os.Symlink(path, "link"), os.Chmod("link", 0o600))
	},
	"xattr":     func(path string) error { return unix.Setxattr(path, "user.test", []byte("x"), 0) },
	"getenv":    getenv,
	"tcp":       func(address string) error { return exchange("tcp", address) },
	"unix":      func(address string) error { return exchange("unix", address) },
	"udp":       func(address string) error { return exchange("udp", address) },
	"namesake":  namesake,
	"fast-open": fastOpen,
	"proxied":   proxied,
	"serve-tcp": func(address string) error { return serve("tcp", address) },
	"serve-unix": func(address string) error {
		return serve("unix", address)
	},
	"signal":  func(pid string) error { return syscall.Kill(number(pid), 0) },
	"environ": func(pid string) error { return second(os.ReadFile("/proc/" + pid + "/environ")) },
	"limit": func(pid string) error {
		return unix.Prlimit(number(pid), unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	},
	"user-namespace": func(string) error {
		child := exec.Command("true")
		child.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWUSER}
		return child.Run()
	},
	"remount": func(path string) error { return unix.Mount("", path, "", unix.MS_REMOUNT|unix.MS_BIND, "") },
	"unmount": func(path string) error { return unix.Unmount(path, unix.MNT_DETACH) },
}

func second[T any](_ T, err error) error { return err }

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n <= 0 {
		panic("no process id: " + text)
	}
	return n
}

func touch(path string) error {
	when := time.Unix(1_000_000_000, 5000)
	if err := os.Chtimes(path, when, when); err != nil {
		return err
	}
	if info, err := os.Stat(path); err != nil || !info.ModTime().Equal(when) {
		return errors.New("the time did not change")
	}
	return nil
}

func fchmod(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(0o600), file.Close())
}

func getenv(name string) error {
	if os.Getenv(name) == "" {
		return errors.New(name + " is not set")
	}
	return nil
}

const request = "GET / HTTP/1.0\r\n\r\n"

// exchange works if anything answers.
func exchange(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, request); err != nil {
		return err
	}
	return second(conn.Read(make([]byte, 1)))
}

// namesake connects to an abstract socket after listening on others whose names look the same.
func namesake(address string) error {
	if _, err := net.Listen("unixpacket", address); err != nil {
		return err
	}
	if _, err := net.Listen("unix", address+"\x00tail"); err != nil {
		return err
	}
	return exchange("unix", address)
}

func fastOpen(address string) error {
	to, err := net.ResolveTCPAddr("tcp4", address)
	if err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	return unix.Sendto(socket, []byte(request), unix.MSG_FASTOPEN, &unix.SockaddrInet4{Addr: [4]byte(to.IP.To4()), Port: to.Port})
}

// proxied fetches through HTTP_PROXY if that is set, even from the loopback.
func proxied(address string) error {
	transport := &http.Transport{}
	if via, err := url.Parse(os.Getenv("HTTP_PROXY")); err == nil && via.Host != "" {
		transport.Proxy = http.ProxyURL(via)
	}
	response, err := (&http.Client{Transport: transport}).Get("http://" + address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

func serve(network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	defer listener.Close()
	go Answer(listener)
	return exchange(network, listener.Addr().String())
}

// Answer serves an empty page on l until it is closed.
func Answer(l net.Listener) {
	_ = http.Serve(l, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})) // It returns only when closed.
}
