// Package seccomp builds and installs the kernel's filters of system calls. The sandbox refuses calls
// with them, and the trace by process chooses the calls that it sees.
package seccomp
