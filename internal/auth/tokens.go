package auth

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"
)

// grant is one entry of a tokens file. The file holds only digests, so it gives no token away.
type grant struct {
	Caller `yaml:",inline"`
	SHA256 string `yaml:"sha256"`
}

type digest = [sha256.Size]byte

func parseTokens(text []byte) (map[digest]*Caller, error) {
	var grants []grant
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&grants); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	callers := map[digest]*Caller{}
	for i, g := range grants {
		sum, err := hex.DecodeString(g.SHA256)
		switch unknown := func(s Scope) bool { return s != Read && s != Serve && s != Admin }; {
		case g.Name == "":
			return nil, fmt.Errorf("entry %d has no name", i+1)
		case len(g.Scopes) == 0 || slices.ContainsFunc(g.Scopes, unknown):
			return nil, fmt.Errorf("%q needs scopes from read, serve and admin", g.Name)
		case err != nil || len(sum) != sha256.Size:
			return nil, fmt.Errorf("%q needs sha256, the digest of its token in 64 hex digits", g.Name)
		case callers[digest(sum)] != nil:
			return nil, fmt.Errorf("%q has the same token as %q", g.Name, callers[digest(sum)].Name)
		}
		callers[digest(sum)] = &g.Caller
	}
	return callers, nil
}

// Mint adds a new token for a caller to a tokens file, and returns it.
func Mint(path string, caller Caller) (token string, err error) {
	token = "paceline_" + rand.Text()
	sum := sha256.Sum256([]byte(token))
	entry, err := yaml.Marshal([]grant{{caller, hex.EncodeToString(sum[:])}})
	if err != nil {
		return "", err
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	entry = append([]byte("\n"), entry...)
	if callers, err := parseTokens(append(before, entry...)); err != nil || callers[sum] == nil {
		return "", errors.Join(fmt.Errorf("%s is not a list to which a token can be added", path), err)
	}
	// It appends, as a server that read the file half rewritten would turn callers away.
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return "", err
	}
	_, err = file.Write(entry)
	return token, errors.Join(err, file.Close())
}
