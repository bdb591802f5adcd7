// Package snowflake is Trouve's one way to a warehouse: sessions over the
// gosnowflake driver, with results as text and errors by number.
//
// It does not use database/sql, whose pool would hand one caller's open
// transaction or role to the next.
package snowflake

import (
	"context"
	"database/sql/driver"
	"fmt"
	"os"
	"strconv"
	"sync"

	sf "github.com/snowflakedb/gosnowflake/v2"

	"github.com/trouve-sql/trouve/internal/config/envfile"
)

// Options are what one session has apart from the others of its login.
type Options struct {
	// Role, Warehouse, Database and Schema are names, spelled as SQL, that
	// override the login's. The database and schema need not exist.
	Role, Warehouse, Database, Schema string
	// Tag is the query tag of every statement.
	Tag string
	// Interactive says that someone is there to log in through a browser.
	Interactive bool
}

// Session is one Snowflake session. It runs one statement at a time.
//
// Cancelling a call's context asks the warehouse to stop the statement, which
// may have taken effect all the same.
type Session struct {
	conn    connection
	id      string
	tag     string
	release func() // what Close does
}

type connection interface {
	driver.Conn
	driver.QueryerContext
}

// quietDriver keeps the driver from probing cloud metadata addresses, loading
// its native telemetry library, and logging error messages that hold row values.
var quietDriver = sync.OnceValue(func() error {
	for _, name := range []string{"SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "SF_DISABLE_MINICORE"} {
		if err := os.Setenv(name, "true"); err != nil {
			return err
		}
	}
	sf.SetLogKeys() // or it masks them with regular expressions, even for lines that it drops
	return sf.GetLogger().SetLogLevel("off")
})

// Open logs in.
func Open(ctx context.Context, login envfile.Login, o Options) (*Session, error) {
	return open(ctx, login, o, &transport{})
}

func open(ctx context.Context, login envfile.Login, o Options, via *transport) (*Session, error) {
	if err := quietDriver(); err != nil {
		return nil, err
	}
	config, err := driverConfig(login, o)
	if err != nil {
		return nil, &Error{Login: true, Message: err.Error()}
	}
	held := &tokens{}
	config.TokenAccessor, config.Transporter = held, via

	raw, err := sf.NewConnector(sf.SnowflakeDriver{}, config).Connect(ctx)
	if err != nil {
		return nil, loginError(ctx, err, login)
	}
	conn, ok := raw.(connection)
	if !ok {
		return nil, fmt.Errorf("the driver's %T cannot run queries", raw)
	}
	_, _, id := held.GetTokens()
	// A logout that fails leaves a session that expires by itself.
	return &Session{conn: conn, id: strconv.FormatInt(id, 10), tag: o.Tag, release: func() { _ = conn.Close() }}, nil
}

// ID returns Snowflake's number for the session.
func (s *Session) ID() string { return s.id }

// Close logs out. That does not roll an open transaction back.
func (s *Session) Close() { s.release() }

// tokens is the driver's TokenAccessor. Owning it is the one way to learn a
// session's id without spending a statement.
type tokens struct {
	renewal sync.Mutex

	mu              sync.Mutex
	session, master string
	id              int64
}

func (t *tokens) GetTokens() (session, master string, id int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.session, t.master, t.id
}

func (t *tokens) SetTokens(session, master string, id int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.session, t.master, t.id = session, master, id
}

func (t *tokens) Lock() error {
	t.renewal.Lock()
	return nil
}

func (t *tokens) Unlock() { t.renewal.Unlock() }
