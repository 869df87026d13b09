package keys

// Extend makes an empty dictionary hold the boxes of another, with their codes, and without a copy.
// Nothing may be added to base afterwards, so any number of dictionaries can extend it at once.
func (d *Dictionary) Extend(base *Dictionary) { d.base, d.reserved = base, base.reserved }

// replaceKnown replaces the boxes whose content the dictionary has, and leaves the others.
func (d *Dictionary) replaceKnown(words []int64) {
	s := d.open()
	defer d.close(s)
	for from := 0; from < len(words); from += group {
		s.lookUp(words, from, min(from+group, len(words)))
		for shard := range s.absent {
			s.absent[shard] = s.absent[shard][:0]
		}
	}
}
