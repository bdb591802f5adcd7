// Package catalog remembers a sandbox's databases, schemas, tables and views,
// and the privileges that roles have been denied.
//
// It lives in memory and is kept in a journal, a file with one change on each
// line, so a change costs one write and a crash can tear only the last.
package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
)

// format is the version of a sandbox's folder: the journal, and the layout of
// the tables that it names.
const format = 1

// Change is a set of edits that take effect together.
type Change struct {
	Drop  []Path      `json:"drop,omitempty"` // each with all that it holds; done first
	Put   []*Object   `json:"put,omitempty"`
	Deny  []Privilege `json:"deny,omitempty"`
	Allow []Privilege `json:"allow,omitempty"`
}

// header is the first line of a journal. It holds all that came before.
type header struct {
	Format int `json:"format"`
	Change
}

// Catalog is safe for concurrent use, but calls of [Catalog.Apply] must not
// overlap.
type Catalog struct {
	journal *os.File // nil if nothing is kept
	size    int64    // of the journal's complete lines

	mu       sync.RWMutex
	children map[Path]map[string]*Object
	stored   map[string]bool
	denied   map[Privilege]bool
}

// Open reads the journal at path, or starts one. With no path it keeps nothing.
func Open(path string) (*Catalog, error) {
	c := &Catalog{children: map[Path]map[string]*Object{}, stored: map[string]bool{}, denied: map[Privilege]bool{}}
	if path == "" {
		return c, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = c.replay(path, data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return c, c.compact(path)
}

func (c *Catalog) replay(path string, data []byte) error {
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	var h header
	err := json.Unmarshal(first, &h)
	if h.Format > format {
		return fmt.Errorf("%s has format %d and this version reads format %d: upgrade Trouve", path, h.Format, format)
	}
	if err != nil || h.Format != format || !c.replayed(h.Change) {
		return damaged(path, 1)
	}
	number := 1
	for line := range bytes.Lines(rest) {
		number++
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // torn by a crash, so never acknowledged
		}
		var change Change
		if json.Unmarshal(line, &change) != nil || !c.replayed(change) {
			return damaged(path, number)
		}
	}
	return nil
}

// replayed applies a change from the journal if it is well formed.
func (c *Catalog) replayed(change Change) bool {
	if slices.ContainsFunc(change.Put, func(o *Object) bool { return o == nil || o.Kind == "" || o.Path.Depth() == 0 }) {
		return false
	}
	c.apply(change)
	return true
}

func damaged(path string, line int) error {
	return fmt.Errorf("%s:%d: the sandbox's catalog is damaged: restore the folder, or delete it to start afresh", path, line)
}

// compact replaces the journal by one line, and leaves it open for more.
func (c *Catalog) compact(path string) (err error) {
	if c.journal, err = os.Create(path + ".new"); err != nil {
		return err
	}
	all := Change{Put: c.Under(Path{}), Deny: slices.Collect(maps.Keys(c.denied))}
	if err := errors.Join(c.write(header{Format: format, Change: all}), c.Close()); err != nil {
		return err
	}
	if err := os.Rename(path+".new", path); err != nil {
		return err
	}
	c.journal, err = os.OpenFile(path, os.O_WRONLY, 0)
	return err
}

func (c *Catalog) write(entry any) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	n, err := c.journal.WriteAt(append(line, '\n'), c.size)
	if err == nil {
		err = c.journal.Sync()
	}
	if err != nil {
		return errors.Join(err, c.journal.Truncate(c.size))
	}
	c.size += int64(n)
	return nil
}

// Close closes the journal.
func (c *Catalog) Close() error {
	if c.journal == nil {
		return nil
	}
	return c.journal.Close()
}

// Apply makes a change durable and then visible. It returns the names of the
// storage that no table uses any longer.
func (c *Catalog) Apply(change Change) (freed []string, err error) {
	if c.journal != nil {
		if err := c.write(change); err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.apply(change), nil
}

func (c *Catalog) apply(change Change) (freed []string) {
	for _, path := range change.Drop {
		freed = c.drop(path, freed)
	}
	for _, o := range change.Put {
		parent := o.Path.Parent()
		if c.children[parent] == nil {
			c.children[parent] = map[string]*Object{}
		}
		c.children[parent][o.Path.Name()] = o
		c.stored[o.Storage] = true
	}
	for _, p := range change.Deny {
		c.denied[p] = true
	}
	for _, p := range change.Allow {
		delete(c.denied, p)
	}
	return slices.DeleteFunc(freed, func(name string) bool { return c.stored[name] })
}

func (c *Catalog) drop(path Path, freed []string) []string {
	for _, child := range c.children[path] {
		freed = c.drop(child.Path, freed)
	}
	siblings := c.children[path.Parent()]
	if o := siblings[path.Name()]; o != nil && o.Kind == Table {
		delete(c.stored, o.Storage)
		freed = append(freed, o.Storage)
	}
	delete(siblings, path.Name())
	return freed
}

// Get returns the object at path, or nil.
func (c *Catalog) Get(path Path) *Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.children[path.Parent()][path.Name()]
}

// Under returns all that path holds, at any depth, in the order of their paths.
func (c *Catalog) Under(path Path) []*Object {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.under(path, nil)
}

func (c *Catalog) under(path Path, found []*Object) []*Object {
	byName := func(a, b *Object) int { return strings.Compare(a.Path.Name(), b.Path.Name()) }
	for _, o := range slices.SortedFunc(maps.Values(c.children[path]), byName) {
		found = c.under(o.Path, append(found, o))
	}
	return found
}

// Uses reports whether a table keeps its rows in the named storage.
func (c *Catalog) Uses(storage string) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.stored[storage]
}

// Denies reports whether p has been revoked.
func (c *Catalog) Denies(p Privilege) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.denied[p]
}
