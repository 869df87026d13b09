package column

import "unsafe"

// Keep returns a value that is not NULL in a form that lives as long as this heap's boxes do.
func (h *Heap) Keep(t *Type, word int64) int64 {
	switch {
	case !t.Boxed() || Lasting(word):
		return word
	case !t.Nested():
		return h.keepBytes(word)
	}
	source := headerOf(word)
	length := int(source.length)
	bytes := (8 + int(source.code)) * length
	kept := h.box(length, bytes, source.code)
	copy(unsafe.Slice((*byte)(headerOf(kept).content(0)), bytes), unsafe.Slice((*byte)(source.content(0)), bytes))
	items := ItemWords(kept)
	if t.Layout != LayoutStruct {
		h.KeepAll(t.Item(0), items)
		return kept
	}
	for i, item := range items {
		if field := t.Fields[i].Type; field.Boxed() && item != 0 {
			items[i] = h.Keep(field, item)
		}
	}
	return kept
}

func (h *Heap) keepBytes(word int64) int64 {
	length := int(headerOf(word).length)
	kept := h.box(length, length, 0)
	copyContent(headerOf(kept).content(0), word)
	return kept
}

// KeepAll applies Keep to words in place.
func (h *Heap) KeepAll(t *Type, words []int64) {
	if !t.Boxed() {
		return
	}
	isFlat, isList := !t.Nested(), t.Layout == LayoutList
	for i, word := range words {
		switch {
		case word == 0 || Lasting(word):
		case isFlat:
			words[i] = h.keepBytes(word)
		case isList && !HasNullFlags(word) && len(ItemWords(word)) <= min(shortList, len(h.free)-2):
			source, lasting := ItemWords(word), int64(lastingBit)
			kept := h.cut(1+len(source), header{length: uint32(len(source))})
			items := ItemWords(kept)
			for at, item := range source {
				items[at], lasting = item, lasting&item
			}
			words[i] = kept
			if lasting == 0 {
				h.KeepAll(t.Item(0), items)
			}
		default:
			words[i] = h.Keep(t, word)
		}
	}
}
