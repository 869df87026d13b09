package fault

import "sync"

// explained has the ranges of addresses at which a fault is no bug, by their start.
var explained = struct {
	sync.Mutex
	ranges map[uintptr]explanation
}{ranges: map[uintptr]explanation{}}

type explanation struct {
	bytes uintptr
	err   error
}

// ExplainFaults makes Catch return err for a fault in a range of addresses, such as the bus error of
// a mapped file that cannot be read.
func ExplainFaults(start uintptr, bytes int, err error) {
	explained.Lock()
	defer explained.Unlock()
	explained.ranges[start] = explanation{uintptr(bytes), err}
}

// ForgetFaults undoes ExplainFaults.
func ForgetFaults(start uintptr) {
	explained.Lock()
	defer explained.Unlock()
	delete(explained.ranges, start)
}

// explanationOf returns the error that a recovered panic stands for, or nil.
func explanationOf(cause any) error {
	access, isFault := cause.(interface{ Addr() uintptr })
	if !isFault {
		return nil
	}
	explained.Lock()
	defer explained.Unlock()
	for start, known := range explained.ranges {
		if access.Addr()-start < known.bytes {
			return known.err
		}
	}
	return nil
}
