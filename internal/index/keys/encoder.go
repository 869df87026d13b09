package keys

import "github.com/quiver-duckdb/quiver/internal/base/column"

// Encoder turns the values of one type into key words. It serves one goroutine at a time. Words of
// encoders with the same type and dictionary can be compared; collations are the caller's to apply.
type Encoder struct {
	valueType  *column.Type
	dictionary *Dictionary
	canonizer  canonizer
}

// NewEncoder returns an encoder. The dictionary is used only for boxed types.
func NewEncoder(t *column.Type, dictionary *Dictionary) *Encoder {
	return &Encoder{valueType: t, dictionary: dictionary, canonizer: canonizer{dictionary: dictionary}}
}

// Free returns the memory. The encoder can be used again.
func (e *Encoder) Free() { e.canonizer.free() }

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
	if len(out) > 1 && column.Interned(v.Words[0]) && column.Constant(v.Words) {
		out[0] = int64(column.Code(v.Words[0]))
		for filled := 1; filled < len(out); filled *= 2 {
			copy(out[filled:], out[:filled])
		}
		return column.Vector{Words: out, Nulls: v.Nulls}
	}
	for done := readCodes(v.Words, out); done < len(out); done += column.BatchRows {
		words := out[done:min(done+column.BatchRows, len(out))]
		copy(words, v.Words[done:])
		if !e.valueType.Exact() {
			e.canonizer.canonize(e.valueType, words, add)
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
