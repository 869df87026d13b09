package keys

import (
	"encoding/binary"
	"math"

	"github.com/quiver-duckdb/quiver/internal/base/column"
)

// Encoder turns the values of one type into key words. It serves one goroutine at a time. Words of
// encoders with the same type and dictionary can be compared; collations are the caller's to apply.
type Encoder struct {
	valueType  *column.Type
	dictionary *Dictionary
	canonical  []byte
	heap       *column.Heap
}

// NewEncoder returns an encoder. The dictionary is used only for boxed types.
func NewEncoder(t *column.Type, dictionary *Dictionary) *Encoder {
	return &Encoder{valueType: t, dictionary: dictionary}
}

// Free returns the memory. The encoder can be used again.
func (e *Encoder) Free() {
	if e.heap != nil {
		e.heap.Free()
	}
}

// Plain reports whether the values of a type are their own key words.
func Plain(t *column.Type) bool { return !t.Boxed() && !t.Floating() }

// Encode returns the key words of v: v itself if its type is Plain, and otherwise in out, which
// may be v.Words.
func (e *Encoder) Encode(v column.Vector, out []int64) column.Vector { return e.encode(v, out, true) }

// Probe is Encode for keys that are only looked up: a value that the dictionary lacks is not added,
// and gets a word that Encode never gives.
func (e *Encoder) Probe(v column.Vector, out []int64) column.Vector { return e.encode(v, out, false) }

func (e *Encoder) encode(v column.Vector, out []int64, add bool) column.Vector {
	if Plain(e.valueType) {
		return v
	}
	out = out[:len(v.Words)]
	if e.valueType.Floating() {
		for i, word := range v.Words {
			out[i] = canonicalFloat(word)
		}
		return column.Vector{Words: out, Nulls: v.Nulls}
	}
	for done := readCodes(v.Words, out); done < len(out); done += stride {
		words := out[done:min(done+stride, len(out))]
		copy(words, v.Words[done:])
		if !e.valueType.Exact() {
			e.canonize(words)
		}
		e.dictionary.replace(words, add)
		for i, word := range words {
			if word != 0 {
				words[i] = int64(column.Code(word))
			}
		}
	}
	return column.Vector{Words: out, Nulls: v.Nulls}
}

// canonize replaces values by boxes whose bytes tell them apart, and which last until the next call.
func (e *Encoder) canonize(words []int64) {
	if e.heap == nil {
		e.heap = column.NewHeap(e.dictionary.arena, dictionaryPurpose)
	}
	e.heap.Reset()
	for i, word := range words {
		if word != 0 {
			e.canonical = appendCanonical(e.canonical[:0], e.valueType, word)
			words[i] = e.heap.PutBytes(e.canonical)
		}
	}
}

// readCodes encodes words up to the first that is not interned, and returns how many it did.
func readCodes(words, codes []int64) int {
	codes = codes[:len(words)]
	for i, word := range words {
		if !column.Interned(word) {
			return i
		}
		codes[i] = int64(column.Code(word))
	}
	return len(words)
}

// canonicalFloat gives both zeros one word, and all NaNs another.
func canonicalFloat(word int64) int64 {
	switch f := column.FloatOf(word); {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return column.FloatWord(math.NaN())
	default:
		return word
	}
}

// appendCanonical appends bytes that are the same exactly for values that are not distinct.
func appendCanonical(out []byte, t *column.Type, word int64) []byte {
	switch {
	case t.Floating():
		return binary.LittleEndian.AppendUint64(out, uint64(canonicalFloat(word)))
	case !t.Boxed():
		return binary.AppendVarint(out, word)
	case t.Layout == column.LayoutInterval:
		for _, part := range column.NormalInterval(word) {
			out = binary.AppendVarint(out, part)
		}
		return out
	case !t.Nested():
		content := column.Bytes(word)
		return append(binary.AppendUvarint(out, uint64(len(content))), content...)
	}
	const endMark, nullMark, valueMark = 0, 1, 2
	items := column.Items(word)
	for i, item := range items.Words {
		if items.IsNull(i) {
			out = append(out, nullMark)
		} else {
			out = appendCanonical(append(out, valueMark), t.Item(i), item)
		}
	}
	return append(out, endMark)
}
