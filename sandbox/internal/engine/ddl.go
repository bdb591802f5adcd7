package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/trouve-sql/trouve/sandbox/internal/catalog"
	"github.com/trouve-sql/trouve/sandbox/internal/dialect"
	"github.com/trouve-sql/trouve/sandbox/internal/sqlerr"
	"github.com/trouve-sql/trouve/sandbox/internal/storage"
)

// create builds an object out of sight, and then puts it in the catalog.
func (q *Query) create(ctx context.Context, c dialect.Create) (Result, error) {
	s, e, o := q.session, q.session.engine, &c.Object
	o.Owner, o.Created = s.Context().Role, time.Now()
	wanted, err := s.mayCreate(c)
	if wanted {
		err = q.build(ctx, c, o)
	}
	if wanted && err == nil {
		err = e.change(ctx, func() (catalog.Change, error) {
			if wanted, err = s.mayCreate(c); !wanted {
				return catalog.Change{}, err
			}
			change := catalog.Change{Drop: []catalog.Path{o.Path}, Put: []*catalog.Object{o}}
			if o.Kind == catalog.Database {
				change.Put = append(change.Put, &catalog.Object{Path: catalog.Path{o.Path[0], "PUBLIC"}, Kind: catalog.Schema, Owner: o.Owner, Created: o.Created})
			}
			return change, nil
		})
	}
	if (err != nil || !wanted) && o.Storage != "" {
		e.store.Drop(o.Storage)
	}
	if !wanted {
		return status("DDL", o.Path.Name()+" already exists, statement succeeded."), err
	}
	if err == nil && o.Path.Depth() < 3 {
		_ = s.use(dialect.Use{What: string(o.Kind), Path: o.Path}) // fails only if the role is denied USAGE
	}
	return status("DDL", fmt.Sprintf("%s %s successfully created.", o.Kind.Title(), o.Path.Name())), err
}

// mayCreate reports whether c has anything to do, or why it cannot.
func (s *Session) mayCreate(c dialect.Create) (bool, error) {
	path := c.Object.Path
	if err := s.authorize("CREATE "+string(c.Object.Kind), path.Parent()); err != nil {
		return false, err
	}
	switch old := s.engine.catalog.Get(path); {
	case old == nil:
		return true, nil
	case old.Kind != c.Object.Kind:
		return false, sqlerr.OtherKind.Compilef("Object '%s' already exists as %s", path.Name(), old.Kind.Identifier())
	case s.hidden(path):
		return false, sqlerr.Exists.Compilef("Object '%s' already exists, but current role has no privileges on it.", path)
	case c.IfNotExists:
		return false, nil
	case c.Replace:
		err := s.authorize("OWNERSHIP", path)
		return err == nil, err
	default:
		return false, exists(path)
	}
}

func exists(path catalog.Path) error {
	return sqlerr.Exists.Compilef("Object '%s' already exists.", path)
}

// build stores the rows of a table, or checks the query of a view.
func (q *Query) build(ctx context.Context, c dialect.Create, o *catalog.Object) error {
	e := q.session.engine
	switch o.Kind {
	case catalog.View, catalog.MaterializedView, catalog.DynamicTable:
		return e.store.Check(ctx, c.Rows)
	case catalog.Table:
		name, rows, err := e.store.Create(ctx, c.Rows)
		if err != nil {
			return err
		}
		o.Storage = name
		e.setRowCount(e.table(o), 0, rows)
		return q.sleep(ctx)
	default:
		return nil
	}
}

func (s *Session) drop(ctx context.Context, d dialect.Drop) (Result, error) {
	message := d.Path.Name() + " successfully dropped."
	err := s.engine.change(ctx, func() (catalog.Change, error) {
		o, err := s.find(d.Path)
		switch {
		case err != nil && d.IfExists:
			message = "Drop statement executed successfully (" + d.Path.Name() + " already dropped)."
			return catalog.Change{}, nil
		case err != nil:
			return catalog.Change{}, err
		}
		// DROP TABLE drops a dynamic table too, though DROP VIEW does not drop a materialized view.
		dropsDynamicTable := d.Kind == catalog.Table && o.Kind == catalog.DynamicTable
		if err := o.CheckKind(d.Kind); err != nil && !dropsDynamicTable {
			return catalog.Change{}, err
		}
		return catalog.Change{Drop: []catalog.Path{d.Path}}, s.authorize("OWNERSHIP", d.Path)
	})
	return status("DDL", message), err
}

// replace puts an edited copy of an object in its place.
func (e *Engine) replace(ctx context.Context, old *catalog.Object, edit func(*catalog.Object) error) error {
	return e.change(ctx, func() (catalog.Change, error) {
		if e.catalog.Get(old.Path) != old {
			return catalog.Change{}, storage.ErrDropped
		}
		edited := new(*old)
		return catalog.Change{Drop: []catalog.Path{old.Path}, Put: []*catalog.Object{edited}}, edit(edited)
	})
}

func (s *Session) rename(ctx context.Context, r dialect.Rename) error {
	return s.engine.replace(ctx, r.Object, func(o *catalog.Object) error {
		if o.Path = r.To; s.engine.catalog.Get(r.To) != nil {
			return exists(r.To)
		}
		return s.authorize("CREATE "+string(o.Kind), r.To.Parent())
	})
}

func (s *Session) alter(ctx context.Context, a dialect.Alter) error {
	return s.engine.replace(ctx, a.Table, func(o *catalog.Object) (err error) {
		if o.Columns = a.Columns; a.Rows != "" {
			o.Storage, _, err = s.engine.store.Create(ctx, a.Rows)
			s.engine.table(a.Table).reshaped = err == nil
		}
		return err
	})
}

func (e *Engine) setPrivileges(ctx context.Context, p dialect.Privileges) error {
	return e.change(ctx, func() (catalog.Change, error) {
		if on := p.List[0]; on.Kind != catalog.Account && on.Kind != catalog.Warehouse && e.catalog.Get(on.On) == nil {
			return catalog.Change{}, notFound(on.On)
		}
		if p.Grant {
			return catalog.Change{Allow: p.List}, nil
		}
		return catalog.Change{Deny: p.List}, nil
	})
}
