package session

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"

	"example.com/paceline/internal/fault"
)

// A decision id is one AES block of the decision's number and time, under a key drawn when the
// session was created. Any other id deciphers to noise, which matches no decision. The time tells
// apart decisions that were given the same number before and after a restore.

var idEncoding = base64.RawURLEncoding.Strict()

func newCipher(key [16]byte) cipher.Block {
	block, _ := aes.NewCipher(key[:]) // It fails only on a key of the wrong length.
	return block
}

func (s *Session) encodeID(d *decision) string {
	block := make([]byte, aes.BlockSize)
	binary.BigEndian.PutUint64(block, uint64(d.number))
	binary.BigEndian.PutUint64(block[8:], uint64(d.Time))
	s.cipher.Encrypt(block, block)
	return idEncoding.EncodeToString(block)
}

func (s *Session) decodeID(id string) (number, at int64, err error) {
	if len(id) != idEncoding.EncodedLen(aes.BlockSize) {
		return 0, 0, errMalformedID
	}
	block, err := idEncoding.DecodeString(id)
	if err != nil || len(block) != aes.BlockSize {
		return 0, 0, errMalformedID
	}
	s.cipher.Decrypt(block, block)
	number, at = int64(binary.BigEndian.Uint64(block)), int64(binary.BigEndian.Uint64(block[8:]))
	if number < 0 || number >= s.header.Decisions || at < 0 || at > s.header.LastDecided {
		return 0, 0, errUnknownDecision
	}
	return number, at, nil
}

var (
	errMalformedID     = fault.Invalid("decision_id", "must be an id that Decide returned; an empty decision takes no feedback")
	errUnknownDecision = fault.New(fault.DecisionNotFound, "decision_id", "is not a decision of this session")
)
