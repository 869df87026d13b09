package hashtrie

// A ref is the tagged reference to a child:
//
//	| singleton: 1 | expanded: 1 | length: 14 | address: 48 |
//
// The length counts the child's rows until it is expanded, and its distinct ids from then on. The
// address is an offset into the trie's arrays, with the node's Repeats flag as its lowest bit.
type ref uint64

const (
	singletonFlag ref = 1 << 63
	expandedFlag  ref = 1 << 62
	repeatsFlag   ref = 1

	lengthShift = 48
	// longChain in a ref says that the length is kept aside.
	longChain = 1<<14 - 1
)

func (r ref) singleton() bool { return r&singletonFlag != 0 }
func (r ref) expanded() bool  { return r&expandedFlag != 0 }
func (r ref) repeats() bool   { return r&repeatsFlag != 0 }
func (r ref) start() int32    { return int32(r & (1<<lengthShift - 1) >> 1) }

func singletonRef(start int32) ref { return singletonFlag | 1<<lengthShift | ref(start)<<1 }

// A chain names a child by the level of its ref and its first row.
type chain struct {
	depth    int
	start    int32
	expanded bool
}

func (t *Trie) chainRef(c chain, length int32) ref {
	if length >= longChain {
		t.longChains.Store(c, length)
	}
	r := ref(min(length, longChain))<<lengthShift | ref(c.start)<<1
	switch {
	case c.expanded:
		return r | expandedFlag
	case length == 1:
		return r | singletonFlag
	default:
		return r
	}
}

func (t *Trie) length(depth int, r ref) int32 {
	if length := int32(r >> lengthShift & longChain); length < longChain {
		return length
	}
	kept, _ := t.longChains.Load(chain{depth, r.start(), r.expanded()})
	length, _ := kept.(int32)
	return length
}
