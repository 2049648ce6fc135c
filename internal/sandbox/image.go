package sandbox

import "os"

// imageView is what a step sees of the machine when an image is its root: the kernel's files only.
func imageView() view {
	var v view
	v.add(readable, "/sys")
	return v
}

// inImage reports whether steps have the image's files, and not the machine's, at a resolved path.
func (s *Sandbox) inImage(path string) bool {
	if s.plan.Tools.Root == "" {
		return false
	}
	_, err := os.Lstat(s.plan.Tools.Root + path)
	return err == nil || InSystem(path)
}
