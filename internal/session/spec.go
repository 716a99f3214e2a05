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
	ID             string              `msg:"1"`
	Arms           []Arm               `msg:"2"`
	Slots          int                 `msg:"3"`
	Action         Action              `msg:"4,omitempty"`
	Budgets        []Budget            `msg:"5,omitempty"`
	Rounds         int64               `msg:"6,omitempty"`
	Flight         *Flight             `msg:"7,omitempty"`
	Regularizer    Regularizer         `msg:"8"`
	Algorithm      optimizer.Algorithm `msg:"9,omitempty"`
	HoldTimeout    time.Duration       `msg:"10"`
	OnSilence      OnSilence           `msg:"11,omitempty"`
	FeedbackWindow time.Duration       `msg:"12"`
	Paused         bool                `msg:"13,omitempty"`
	ReplayClock    bool                `msg:"14,omitempty"`
	Seed           uint64              `msg:"15"`
	Revision       int64               `msg:"16"`
	RewardWait     time.Duration       `msg:"17"`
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
	ID       string   `msg:"1"`
	MaxCost  []Amount `msg:"2,omitempty"`
	MinShare float64  `msg:"3,omitempty"`
	MaxShare float64  `msg:"4"`
	Paused   bool     `msg:"5,omitempty"`
}

// Amount is so much of a resource. A list of them is ordered by resource.
type Amount struct {
	Resource string `msg:"1"`
	Amount   int64  `msg:"2"`
}

// Impressions is the resource of which each pick that is shown costs 1.
const Impressions = "impressions"

// Budget limits one resource over some arms.
type Budget struct {
	ID        string        `msg:"1"`
	Resource  string        `msg:"2"`
	Limits    ledger.Limits `msg:"3"`
	Arms      []string      `msg:"4,omitempty"`
	AllArms   bool          `msg:"5,omitempty"`
	Pacing    Pacing        `msg:"6,omitempty"`
	Start     int64         `msg:"7,omitempty"`
	End       int64         `msg:"8,omitempty"`
	OnSilence OnSilence     `msg:"9,omitempty"`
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
	Start        int64     `msg:"1"`
	End          int64     `msg:"2,omitempty"`
	TimeZone     string    `msg:"3,omitempty"`
	TrafficShape []float64 `msg:"4,omitempty"`
}

// Regularizer is r, by the arms' ids.
type Regularizer struct {
	Kind   RegularizerKind `msg:"1,omitempty"`
	Weight float64         `msg:"2,omitempty"`
	// Shares is for TargetMix, and Groups for Influence.
	Shares map[string]float64   `msg:"3,omitempty"`
	Groups []map[string]float64 `msg:"4,omitempty"`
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
