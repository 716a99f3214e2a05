package auth

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"sync"
	"time"
)

// identity is what a server shows, and whom it trusts, in TLS.
type identity struct {
	certificate tls.Certificate
	clientCAs   *x509.CertPool
	peerCAs     *x509.CertPool
	// roots are those found in clientCAs so far, by their bytes.
	roots sync.Map
}

func parseIdentity(f files) (id *identity, err error) {
	if err := errors.Join(f.cert.err(), f.key.err()); err != nil {
		return nil, err
	}
	id = &identity{}
	if id.certificate, err = tls.X509KeyPair([]byte(f.cert.text), []byte(f.key.text)); err != nil {
		return nil, fmt.Errorf("%s and %s: %w", f.cert.path, f.key.path, err)
	}
	if id.clientCAs, err = f.clientCA.pool(); err == nil {
		id.peerCAs, err = f.peerCA.pool()
	}
	return id, err
}

// pool returns the authorities in a file, or nil if none is named.
func (f file) pool() (*x509.CertPool, error) {
	if f.path == "" || f.failure != "" {
		return nil, f.err()
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM([]byte(f.text)) {
		return nil, fmt.Errorf("%s holds no certificate in PEM", f.path)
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
