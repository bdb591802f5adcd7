package snowflake

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"google.golang.org/grpc/status"

	"github.com/trouve-sql/trouve/internal/config/envfile"
	"github.com/trouve-sql/trouve/internal/rpcerr"
	"github.com/trouve-sql/trouve/internal/sql/sqlname"
)

// Dialer opens the many sessions of one run without troubling the account or
// its user more than once.
//
// The first login of each role goes alone, and a refusal stands for all later
// ones, so a wrong password cannot lock the user out. If a browser login cannot
// be cached, its session is the only one, lent to one caller at a time.
type Dialer struct {
	login func(context.Context) (envfile.Login, error)
	turn  chan struct{} // held during a first login, and while the only session is lent

	mu      sync.Mutex
	verdict map[string]error // by role; nil once a login has succeeded
	only    *onlySession
}

// NewDialer returns a Dialer that calls login before each session.
func NewDialer(login func(context.Context) (envfile.Login, error)) *Dialer {
	return &Dialer{login: login, turn: make(chan struct{}, 1), verdict: map[string]error{}}
}

// Open returns a session that carries nothing over from another caller.
func (d *Dialer) Open(ctx context.Context, o Options) (*Session, error) {
	login, err := d.login(ctx)
	if err != nil {
		// Short of a mistake in the environments file, the warehouse was not found.
		failure := &Error{Login: true, Message: status.Convert(err).Message(), unanswered: rpcerr.Diagnostics(err) == nil}
		return nil, cmp.Or(ctx.Err(), error(failure))
	}
	if known, refusal := d.known(o.Role); refusal != nil {
		return nil, refusal
	} else if known {
		return Open(ctx, login, o)
	}

	select {
	case d.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if known, _ := d.known(o.Role); known {
		<-d.turn
		return d.Open(ctx, o)
	}
	return d.openInTurn(ctx, login, o)
}

func (d *Dialer) known(role string) (known bool, refusal error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	refusal, known = d.verdict[role]
	return known, refusal
}

// openInTurn gives the turn back, at once or when a lent session is closed.
func (d *Dialer) openInTurn(ctx context.Context, login envfile.Login, o Options) (session *Session, err error) {
	if login.Authenticator == browserAuthenticator && !d.Shared() {
		err = d.prompt(ctx, login, o.Interactive)
	}
	switch {
	case err != nil:
	case d.Shared():
		if session, err = d.only.lend(ctx, o, func() { <-d.turn }); err != nil {
			<-d.turn
		}
		return session, err
	default:
		session, err = Open(ctx, login, o)
	}

	if refusal, refused := errors.AsType[*Error](err); err == nil || refused && !refusal.Transient() {
		d.mu.Lock()
		d.verdict[o.Role] = err
		d.mu.Unlock()
	}
	<-d.turn
	return session, err
}

// prompt logs in through the browser, unless a token is cached, and keeps the
// session if no other can be had without asking again.
func (d *Dialer) prompt(ctx context.Context, login envfile.Login, interactive bool) error {
	via := &transport{}
	session, err := open(ctx, login, Options{Interactive: interactive}, via)
	if err != nil {
		return err
	}
	if !via.willPrompt.Load() {
		session.Close()
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.only = &onlySession{Session: session}
	return nil
}

// Shared reports whether callers take turns on one session.
func (d *Dialer) Shared() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.only != nil
}

// Close ends the shared session, if there is one.
func (d *Dialer) Close() {
	if d.Shared() {
		d.only.Close()
	}
}

// onlySession is a session that callers share, one after another.
type onlySession struct {
	*Session
	defaults *Result // the role and warehouse that it logged in with
}

// lend puts the session in the state that a login with these options gives.
func (s *onlySession) lend(ctx context.Context, o Options, giveBack func()) (*Session, error) {
	if s.defaults == nil {
		var err error
		if s.defaults, err = s.Query(ctx, "SELECT CURRENT_ROLE() AS r, CURRENT_WAREHOUSE() AS w"); err != nil {
			return nil, err
		}
	}
	lent := &Session{conn: s.conn, id: s.id, tag: o.Tag, release: giveBack}
	for _, sql := range []string{"ROLLBACK", "USE ROLE " + s.orDefault(o.Role, "r")} {
		if _, err := lent.Query(ctx, sql); err != nil {
			return nil, err
		}
	}
	if o.Warehouse != "" || s.defaults.Text(0, "w") != "" {
		if _, err := lent.Query(ctx, "USE WAREHOUSE "+s.orDefault(o.Warehouse, "w")); err != nil {
			return nil, err
		}
	}
	// As at a login, the database and schema need not exist. There is no way to
	// have no schema, so the first statement picks one that holds no user's table.
	for _, sql := range []string{"USE SCHEMA INFORMATION_SCHEMA", "USE DATABASE " + o.Database, "USE SCHEMA " + o.Database + "." + o.Schema} {
		if _, err := lent.Query(ctx, sql); err != nil {
			if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Transient() {
				return nil, err
			}
		}
	}
	return lent, nil
}

func (s *onlySession) orDefault(name, column string) string {
	return cmp.Or(name, sqlname.Exact(s.defaults.Text(0, column)).String())
}
