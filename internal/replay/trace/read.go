package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Options say how to read a file, where it does not say so itself.
type Options struct {
	Format string `enum:"auto,rounds,events,functions" default:"auto" help:"rounds: a column for each arm. events: a row for each candidate. functions: JSON Lines. auto: by the file's content."`
	Header string `enum:"auto,yes,no" default:"auto" help:"Whether the first row names the columns: auto, yes or no."`

	Time       string `placeholder:"COLUMN" help:"Column of the time, by name or by number from 1."`
	Request    string `placeholder:"COLUMN" help:"Column that ties a request's rows together."`
	Arm        string `placeholder:"COLUMN" help:"Column of the arm."`
	Score      string `placeholder:"COLUMN" help:"Column of the predicted reward."`
	Reward     string `placeholder:"COLUMN" help:"Column of the reward."`
	Cost       string `placeholder:"COLUMN" help:"Column of the cost, or of an auction's price."`
	MaxCost    string `placeholder:"COLUMN" help:"Column of the most that the row could have cost, as known beforehand."`
	Propensity string `placeholder:"COLUMN" help:"Column of the chance with which the arm was shown."`

	Ignore  []string `placeholder:"COLUMN" help:"Columns to leave out."`
	Missing []string `placeholder:"VALUE" help:"Rewards or scores that mean the arm was not eligible, such as 99, besides empty cells and NA."`
	Decimal string   `enum:"auto,point,comma" default:"auto" help:"Decimal mark: auto, point or comma."`
	Dates   string   `enum:"auto,dmy,mdy" default:"auto" help:"Order in dates such as 01/02/2024: auto, dmy or mdy."`

	LogSession string `placeholder:"ID" help:"Session to take from a server's decision log that holds several."`

	// Resource is the one to take from a decision log whose costs are in several.
	Resource string `kong:"-"`
	// Zone is for times that name none. Nil is UTC.
	Zone *time.Location `kong:"-"`
}

const (
	// maxArms is the most that a session takes.
	maxArms = 20_000
	// maxLine is the most that a server takes in a message.
	maxLine = 16 << 20
	// sampleBytes is how much of a file its dialect is judged from.
	sampleBytes = 1 << 20
)

var jsonLine = regexp.MustCompile(`(?m)^\[?\s*\{\s*"`)

// File is a trace that has been checked, and kept in a temporary file so that it can be read again.
type File struct {
	Trace
	spool  *os.File
	size   int64
	rounds int
}

// Read reads a whole trace, which may be compressed with gzip. An error names the line at fault.
func Read(ctx context.Context, r io.Reader, o Options) (*File, error) {
	text, err := decode(r)
	if err != nil {
		return nil, err
	}
	f := &File{}
	rounds, err := f.parse(ctx, text, o)
	if err != nil {
		return nil, err
	}
	if f.spool, err = os.CreateTemp("", "loadgen-*.trace"); err != nil {
		return nil, err
	}
	if err = f.save(ctx, rounds); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	f.Rounds = f.replay
	return f, nil
}

// Close removes the temporary file.
func (f *File) Close() error { return errors.Join(f.spool.Close(), os.Remove(f.spool.Name())) }

// decode returns the file's text, with lines that end in a line feed.
func decode(r io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(r)
	r = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		r = unzipped
	}
	return bufio.NewReaderSize(&lineEnds{r: transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))}, sampleBytes), nil
}

// lineEnds turns CR and CR LF into LF, and refuses a line that is too long to hold.
type lineEnds struct {
	r             io.Reader
	afterCR       bool
	lines, length int
	err           error
}

func (l *lineEnds) Read(p []byte) (kept int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.r.Read(p)
	for _, b := range p[:n] {
		pair := l.afterCR && b == '\n'
		if l.afterCR = b == '\r'; pair {
			continue
		}
		if l.length++; b == '\r' || b == '\n' {
			b, l.lines, l.length = '\n', l.lines+1, 0
		}
		p[kept] = b
		kept++
	}
	if l.err = err; l.length > maxLine {
		l.err = fmt.Errorf("line %d: is longer than %d MiB", l.lines+1, maxLine>>20)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		l.err = fmt.Errorf("line %d: the compressed file is cut short", l.lines+1)
	}
	return kept, l.err
}

func (f *File) parse(ctx context.Context, text *bufio.Reader, o Options) (iter.Seq2[*Round, error], error) {
	sample, err := text.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	start := string(bytes.TrimSpace(sample[:min(len(sample), 4096)]))
	switch {
	case len(bytes.TrimSpace(sample)) == 0:
		return nil, errors.New("is empty")
	case strings.ContainsRune(start, 0):
		return nil, errors.New("is not text in UTF-8: save it as CSV in UTF-8")
	case servedLine.MatchString(start):
		return readServed(ctx, text, o, &f.Trace)
	case o.Format == "functions", jsonLine.MatchString(start):
		return readFunctions(text, o, &f.Trace), nil
	}
	t, err := newTable(text, sample, err == nil, o)
	if err != nil {
		return nil, err
	}
	columns, err := findColumns(t, o)
	if err != nil {
		return nil, err
	}
	if f.Notes = t.notes; columns.events {
		return readEvents(t, columns, &f.Trace), nil
	}
	return readMatrix(t, columns, o, &f.Trace)
}

func (f *File) save(ctx context.Context, rounds iter.Seq2[*Round, error]) error {
	buffer := bufio.NewWriter(f.spool)
	encoder := gob.NewEncoder(buffer)
	for round, err := range rounds {
		if err = errors.Join(err, ctx.Err()); err == nil {
			err = encoder.Encode(round)
		}
		if err != nil {
			return err
		}
		f.rounds++
	}
	if f.rounds == 0 {
		return errors.New("has a header, but no rows")
	}
	err := buffer.Flush()
	if err == nil {
		f.size, err = f.spool.Seek(0, io.SeekCurrent)
	}
	return err
}

func (f *File) replay(yield func(*Round, error) bool) {
	decoder := gob.NewDecoder(bufio.NewReader(io.NewSectionReader(f.spool, 0, f.size)))
	for range f.rounds {
		round := &Round{}
		if err := decoder.Decode(round); !yield(round, err) || err != nil {
			return
		}
	}
}

// each yields what next returns, until that is an error. io.EOF is the end.
func each(next func() (*Round, error)) iter.Seq2[*Round, error] {
	return func(yield func(*Round, error) bool) {
		for {
			round, err := next()
			if errors.Is(err, io.EOF) || !yield(round, err) || err != nil {
				return
			}
		}
	}
}
