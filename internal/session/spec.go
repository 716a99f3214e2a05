package session

import (
	"time"

	"example.com/paceline/internal/ledger"
	"example.com/paceline/internal/optimizer"
)

// Spec is a session as its owner describes it. It mirrors the API's Session, whose comments give
// each field's meaning. Instants are Unix nanoseconds, and zero is unset. A Spec that a Session has
// taken is never changed, so it may be shared.
type Spec struct {
	ID             string              `cbor:"1,keyasint"`
	Arms           []Arm               `cbor:"2,keyasint"`
	Slots          int                 `cbor:"3,keyasint"`
	Action         Action              `cbor:"4,keyasint,omitempty"`
	Budgets        []Budget            `cbor:"5,keyasint,omitempty"`
	Rounds         int64               `cbor:"6,keyasint,omitempty"`
	Flight         *Flight             `cbor:"7,keyasint,omitempty"`
	Regularizer    Regularizer         `cbor:"8,keyasint"`
	Algorithm      optimizer.Algorithm `cbor:"9,keyasint,omitempty"`
	HoldTimeout    time.Duration       `cbor:"10,keyasint"`
	OnSilence      OnSilence           `cbor:"11,keyasint,omitempty"`
	FeedbackWindow time.Duration       `cbor:"12,keyasint"`
	Paused         bool                `cbor:"13,keyasint,omitempty"`
	ReplayClock    bool                `cbor:"14,keyasint,omitempty"`
	Seed           uint64              `cbor:"15,keyasint"`
	Revision       int64               `cbor:"16,keyasint"`
	RewardWait     time.Duration       `cbor:"17,keyasint"`
}

// Action is what a decision consists of.
type Action uint8

// The actions.
const (
	Allocation Action = iota
	Slate
	Ranking
	Bid
)

// scored says whether the caller values the candidates.
func (a Action) scored() bool { return a == Ranking || a == Bid }

// Arm is an ad, creative, channel or line item.
type Arm struct {
	ID       string   `cbor:"1,keyasint"`
	MaxCost  []Amount `cbor:"2,keyasint,omitempty"`
	MinShare float64  `cbor:"3,keyasint,omitempty"`
	MaxShare float64  `cbor:"4,keyasint"`
	Paused   bool     `cbor:"5,keyasint,omitempty"`
}

// Amount is so much of a resource. A list of them is ordered by resource.
type Amount struct {
	Resource string `cbor:"1,keyasint"`
	Amount   int64  `cbor:"2,keyasint"`
}

// Impressions is the resource of which each pick that is shown costs 1.
const Impressions = "impressions"

// Budget limits one resource over some arms.
type Budget struct {
	ID        string        `cbor:"1,keyasint"`
	Resource  string        `cbor:"2,keyasint"`
	Limits    ledger.Limits `cbor:"3,keyasint"`
	Arms      []string      `cbor:"4,keyasint,omitempty"`
	AllArms   bool          `cbor:"5,keyasint,omitempty"`
	Pacing    Pacing        `cbor:"6,keyasint,omitempty"`
	Start     int64         `cbor:"7,keyasint,omitempty"`
	End       int64         `cbor:"8,keyasint,omitempty"`
	OnSilence OnSilence     `cbor:"9,keyasint,omitempty"`
}

// Pacing is how a budget is spread.
type Pacing uint8

// The kinds of pacing.
const (
	Even Pacing = iota
	ASAP
	Goal
)

// OnSilence is what becomes of a hold that times out.
type OnSilence uint8

// The policies. Zero is unset.
const (
	AssumeSpent OnSilence = iota + 1
	Release
)

// Flight is a session's dates.
type Flight struct {
	Start        int64     `cbor:"1,keyasint"`
	End          int64     `cbor:"2,keyasint,omitempty"`
	TimeZone     string    `cbor:"3,keyasint,omitempty"`
	TrafficShape []float64 `cbor:"4,keyasint,omitempty"`
}

// Regularizer is r, by the arms' ids.
type Regularizer struct {
	Kind   RegularizerKind `cbor:"1,keyasint,omitempty"`
	Weight float64         `cbor:"2,keyasint,omitempty"`
	// Shares is for TargetMix, and Groups for Influence.
	Shares map[string]float64   `cbor:"3,keyasint,omitempty"`
	Groups []map[string]float64 `cbor:"4,keyasint,omitempty"`
}

// RegularizerKind names a regularizer.
type RegularizerKind uint8

// The regularizers. Zero is none.
const (
	MaxMin RegularizerKind = iota + 1
	SantaClaus
	TargetMix
	Influence
)

// flight returns the session's flight. One that has none keeps UTC days, without end.
func (s *Spec) flight() Flight {
	if s.Flight == nil {
		return Flight{}
	}
	return *s.Flight
}
