package pages

import (
	"bytes"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

var statm = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/self/statm") })

// resident returns the bytes that the process has in memory, and the part of them that is files.
func resident() (all, ofFiles int64) {
	file, err := statm()
	if err != nil {
		return 0, 0
	}
	var line [128]byte
	length, _ := unix.Pread(int(file.Fd()), line[:], 0)
	fields := bytes.Fields(line[:max(length, 0)])
	if len(fields) < 3 {
		return 0, 0
	}
	all, _ = strconv.ParseInt(string(fields[1]), 10, 64)
	ofFiles, _ = strconv.ParseInt(string(fields[2]), 10, 64)
	return all * int64(os.Getpagesize()), ofFiles * int64(os.Getpagesize())
}

// giveBack loses nothing, since the mapping is shared with its file.
func giveBack(memory []byte) { _ = unix.Madvise(memory, unix.MADV_DONTNEED) }
