//go:build race || !linux

package mem

import "errors"

// The race detector watches only Go's heap, so under it the pages come from there. The same serves
// systems for which no mapping code has been tested.

const canRemap = false

func mapPages(bytes int) ([]byte, error) { return make([]byte, bytes), nil }

func remapPages([]byte, int) ([]byte, error) { return nil, errors.ErrUnsupported }

func unmapPages([]byte) {}
