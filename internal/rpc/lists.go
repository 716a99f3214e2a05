package rpc

import (
	"slices"
	"strings"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/spec"
)

// These methods read the lists that Codec has left encoded, and say whether those were in their usual form. A test
// holds them to what protobuf and the conversions from messages make of the same bytes. They give up on a list
// that is past its limit, so that no message takes much more memory than protobuf would for it.

func (g *group) readRequestLists(dst *decision.Request, lists []byte) bool {
	first, f := len(g.candidates), fields{rest: lists}
	for f.next() {
		if f.tag == candidatesTag {
			dst.Listed = true
			f.require(g.readCandidates(f.bytes, first))
		}
	}
	dst.Candidates = slices.Clip(g.candidates[first:])
	// A message may come in parts, so the request's own features are gathered after those of its candidates.
	first, f.rest = len(g.features.given), lists
	for f.next() {
		f.require(f.tag == candidatesTag || f.tag == featuresTag && g.features.read(f.bytes, first))
	}
	dst.Features = g.features.close(first, feature.OfRequest)
	return !f.unusual && !dst.Features.Repeats()
}

func (g *group) readCandidates(encoded []byte, first int) bool {
	f := fields{rest: encoded}
	for f.next() {
		f.require(len(g.candidates)-first < decision.MaxCandidates)
		g.candidates = append(g.candidates, decision.Candidate{})
		f.require(f.tag == 1<<3|delimited && g.readCandidate(&g.candidates[len(g.candidates)-1], f.bytes))
	}
	return !f.unusual
}

func (g *group) readCandidate(c *decision.Candidate, encoded []byte) bool {
	firstAmount, firstGiven := len(g.amounts), len(g.features.given)
	f := fields{rest: encoded}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			c.Arm = f.text()
		case 2<<3 | double:
			c.Score, c.Scored = f.double(), true
		case 3<<3 | delimited:
			f.require(g.readAmount(f.bytes, firstAmount))
		case 4<<3 | delimited:
			f.require(g.features.read(f.bytes, firstGiven))
		default:
			return false
		}
	}
	c.MaxCost, c.Features = g.amountsSince(firstAmount), g.features.close(firstGiven, feature.OfCandidate)
	return !f.unusual && !c.Features.Repeats()
}

func (g *group) readOutcomes(dst *decision.Report, lists []byte) bool {
	first, f := len(g.outcomes), fields{rest: lists}
	for f.next() {
		f.require(len(g.outcomes)-first < spec.MaxDense)
		g.outcomes = append(g.outcomes, decision.Outcome{})
		f.require(f.tag == outcomesTag && g.readOutcome(&g.outcomes[len(g.outcomes)-1], f.bytes))
	}
	dst.Outcomes = slices.Clip(g.outcomes[first:])
	return !f.unusual
}

func (g *group) readOutcome(o *decision.Outcome, encoded []byte) bool {
	firstAmount, f := len(g.amounts), fields{rest: encoded}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			o.Arm = f.text()
		case 2<<3 | double:
			o.Reward = f.double()
		case 3<<3 | delimited:
			f.require(g.readAmount(f.bytes, firstAmount))
		case 4<<3 | varint:
			o.Unused = f.number != 0
		case 5<<3 | varint:
			o.Lost = f.number != 0
		case 6<<3 | varint:
			o.Clicked = f.number != 0
		case 7<<3 | varint:
			o.MinBidToWin = int64(f.number)
		default:
			return false
		}
	}
	o.Costs = g.amountsSince(firstAmount)
	return !f.unusual
}

// readAmount puts an entry of a map in its place among the amounts from first on.
func (g *group) readAmount(encoded []byte, first int) bool {
	var a spec.Amount
	f := fields{rest: encoded}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			a.Resource = f.text()
		case 2<<3 | varint:
			a.Amount = int64(f.number)
		default:
			return false
		}
	}
	place, repeated := slices.BinarySearchFunc(g.amounts[first:], a, func(a, b spec.Amount) int {
		return strings.Compare(a.Resource, b.Resource)
	})
	g.amounts = slices.Insert(g.amounts, first+place, a)
	return !f.unusual && !repeated && len(g.amounts)-first <= spec.MaxResources
}

// read adds the features of a message to those given from first on.
func (b *featureBuffers) read(encoded []byte, first int) bool {
	f := fields{rest: encoded}
	for f.next() {
		f.require(len(b.given)-first < spec.MaxRequestFeatures)
		b.given = append(b.given, feature.Given{Numeric: f.tag == 2<<3|delimited})
		given := &b.given[len(b.given)-1]
		f.require((given.Numeric || f.tag == 1<<3|delimited) && readFeature(given, f.bytes))
	}
	return !f.unusual
}

func readFeature(given *feature.Given, encoded []byte) bool {
	f := fields{rest: encoded}
	for f.next() {
		switch {
		case f.tag == 1<<3|delimited:
			given.Name = f.text()
		case f.tag == 2<<3|delimited && !given.Numeric:
			given.Category = f.text()
		case f.tag == 2<<3|double && given.Numeric:
			given.Number = f.double()
		default:
			return false
		}
	}
	return !f.unusual
}
