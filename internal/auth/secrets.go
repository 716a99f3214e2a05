package auth

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

// files are the contents of a Config's files; nil where one is not named.
type files struct {
	cert, key, clientCA, peerCA, tokens []byte
}

func (c *Config) read() (f files, err error) {
	for path, text := range map[*string]*[]byte{&c.TLSCert: &f.cert, &c.TLSKey: &f.key, &c.TLSClientCA: &f.clientCA, &c.TLSPeerCA: &f.peerCA, &c.Tokens: &f.tokens} {
		if *path != "" && err == nil {
			*text, err = os.ReadFile(*path)
		}
	}
	return f, err
}

func (f files) equal(other files) bool {
	return slices.Equal(f.cert, other.cert) && slices.Equal(f.key, other.key) && slices.Equal(f.clientCA, other.clientCA) &&
		slices.Equal(f.peerCA, other.peerCA) && slices.Equal(f.tokens, other.tokens)
}

// identity is what a server shows, and whom it trusts, in TLS.
type identity struct {
	certificate tls.Certificate
	clientCAs   *x509.CertPool
	peerCAs     *x509.CertPool
	// roots are those found in clientCAs so far, by their bytes.
	roots sync.Map
}

func (c *Config) parseIdentity(f files) (id *identity, err error) {
	id = &identity{}
	if id.certificate, err = tls.X509KeyPair(f.cert, f.key); err != nil {
		return nil, fmt.Errorf("%s and %s: %w", c.TLSCert, c.TLSKey, err)
	}
	if c.TLSClientCA != "" {
		id.clientCAs, err = parsePool(c.TLSClientCA, f.clientCA)
	}
	if c.TLSPeerCA != "" && err == nil {
		id.peerCAs, err = parsePool(c.TLSPeerCA, f.peerCA)
	}
	return id, err
}

func parsePool(path string, text []byte) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate in PEM", path)
	}
	return pool, nil
}

// trusts checks a connection's certificate as of now. A handshake is not enough, as a connection may
// outlive its certificate, or our trust in the issuer.
func (id *identity) trusts(state *tls.ConnectionState) bool {
	if state == nil || len(state.VerifiedChains) == 0 || time.Now().After(state.PeerCertificates[0].NotAfter) {
		return false
	}
	chain := state.VerifiedChains[0]
	root := chain[len(chain)-1]
	if _, known := id.roots.Load(string(root.Raw)); known {
		return true
	}
	_, err := root.Verify(x509.VerifyOptions{Roots: id.clientCAs, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}})
	if err == nil {
		id.roots.Store(string(root.Raw), true)
	}
	return err == nil
}
