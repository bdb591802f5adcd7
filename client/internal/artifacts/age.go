package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Before returns the folders of the runs compiled before cutoff, or of all runs
// if cutoff is zero.
func Before(projectDir string, cutoff time.Time) ([]string, error) {
	root := filepath.Join(projectDir, folder)
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dirs := []string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		compiled, err := compileTime(entry)
		if err != nil {
			return nil, err
		}
		if cutoff.IsZero() || compiled.Before(cutoff) {
			dirs = append(dirs, filepath.Join(root, entry.Name()))
		}
	}
	return dirs, nil
}

// compileTime reads the time from a run id that has one, which survives copying.
func compileTime(run fs.DirEntry) (time.Time, error) {
	if id, err := uuid.Parse(run.Name()); err == nil && id.Version() == 7 {
		return time.Unix(id.Time().UnixTime()), nil
	}
	info, err := run.Info()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

// ParseCutoff reads today, yesterday, last_week (its Monday), an age such as
// 7d, 12h or 30m, or an ISO date or time. Days begin at midnight in now's zone.
func ParseCutoff(text string, now time.Time) (time.Time, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	text = strings.ToUpper(strings.TrimSpace(text))
	switch text {
	case "TODAY":
		return today, nil
	case "YESTERDAY":
		return today.AddDate(0, 0, -1), nil
	case "LAST_WEEK":
		sinceMonday := (int(today.Weekday()) + 6) % 7
		return today.AddDate(0, 0, -sinceMonday-7), nil
	}
	for suffix, unit := range map[string]time.Duration{"D": 24 * time.Hour, "H": time.Hour, "M": time.Minute} {
		digits, ok := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseUint(digits, 10, 31); ok && err == nil {
			return time.Unix(now.Unix()-int64(n)*int64(unit/time.Second), 0), nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if cutoff, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return cutoff, nil
		}
	}
	return time.Time{}, fmt.Errorf("use today, yesterday, last_week, an age such as 7d, 12h or 30m, or a date such as %s",
		today.Format(time.DateOnly))
}
