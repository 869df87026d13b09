package simd

import "strings"

// blockBytes is the size of a register.
const blockBytes = 32

// Index is strings.Index, but faster in the short and repetitive texts that paths are. It tests a block
// of places at once for three bytes of the part.
func Index(text, part string) int {
	places := len(text) - len(part) + 1
	if !vectorised || len(part) < 2 || len(part) > 2*blockBytes || places < blockBytes/2 {
		return strings.Index(text, part)
	}
	for from := 0; ; from++ {
		from = candidateAVX2(text, part, from)
		if from < 0 || text[from:from+len(part)] == part {
			return from
		}
	}
}
