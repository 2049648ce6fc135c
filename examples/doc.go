// Package examples holds policies for the outputs of real tools, with runs that
// the tools made. Its tests keep the two in step.
package examples
