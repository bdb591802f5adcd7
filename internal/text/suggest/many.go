package suggest

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
)

// minPart is the length below which one edit makes a different word.
const minPart = 3

// MatchTypos returns, for each typed name that has one, the index of the first known
// name that is one typo away: a letter added, dropped, changed or moved, or a
// difference in case. Names are dotted paths. Digits are never taken for typos,
// as sales_2024 is not a misspelling of sales_2025.
//
// Use it in place of [Nearest] when both lists may be long: its time grows with
// their sum, and not with their product.
func MatchTypos(typed []string, known iter.Seq2[int, string]) map[string]int {
	if len(typed) == 0 {
		return nil
	}
	typed = slices.Compact(slices.Sorted(slices.Values(typed)))

	// Two names are one typo apart if dropping at most a letter from each makes
	// them equal.
	seed := maphash.MakeSeed()
	const unmatched = -1
	nearest := make(map[uint64]int, 16*len(typed))
	for _, name := range typed {
		for variant := range variants(seed, name) {
			nearest[variant] = unmatched
		}
	}
	for i, name := range known {
		for variant := range variants(seed, name) {
			if nearest[variant] == unmatched {
				nearest[variant] = i
			}
		}
	}
	matches := map[string]int{}
	for _, name := range typed {
		for variant := range variants(seed, name) {
			if i := nearest[variant]; i != unmatched {
				matches[name] = i
				break
			}
		}
	}
	return matches
}

// variants yields the hash of the name, and of each name that lacks one of its letters.
func variants(seed maphash.Seed, name string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		name := strings.ToUpper(name)
		if !yield(maphash.String(seed, name)) {
			return
		}
		shorter, start := make([]byte, 0, 128), 0
		for part := range strings.SplitSeq(name, ".") {
			for i := start; i < start+len(part) && len(part) >= minPart; i++ {
				if '0' <= name[i] && name[i] <= '9' {
					continue
				}
				shorter = append(shorter[:0], name[:i]...)
				shorter = append(shorter, name[i+1:]...)
				if !yield(maphash.Bytes(seed, shorter)) {
					return
				}
			}
			start += len(part) + 1
		}
	}
}
