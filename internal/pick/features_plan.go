package pick

import (
	"slices"

	"example.com/paceline/internal/decision"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/optimizer/regression"
	"example.com/paceline/internal/spec"
)

func builtIn(name string) feature.Name {
	return feature.Name{Key: feature.KeyOf(feature.BuiltIn, name, false), Text: name}
}

var idName, groupName = builtIn("arm_id"), builtIn("group")

// featureGrace is for how many rounds after one with features a request with none is taken to be missing them all.
// After that, the session goes on as one that never had any.
const featureGrace = 1000

// appendArm appends the features that an arm has in every request.
func appendArm(dst []feature.Feature, arm *spec.ArmEntry) []feature.Feature {
	dst = append(dst, feature.Feature{Key: idName.Key, Value: feature.Category(arm.ID)})
	if arm.Group != "" {
		dst = append(dst, feature.Feature{Key: groupName.Key, Value: feature.Category(arm.Group)})
	}
	return append(dst, arm.Features.All()...)
}

// appendCandidate appends the features that an offer has in one request. Its score comes last.
func appendCandidate(dst []feature.Feature, given *feature.Set, c *Candidate, score float64) []feature.Feature {
	dst = append(dst, given.All()...)
	if c.Scored {
		dst = append(dst, feature.Feature{Key: regression.ScoreName.Key, Value: score})
	}
	return dst
}

// describe gives a round its features, and says whether it has any. In an outage the arms' rates stand in, as they
// go on learning, and so would notice if only the best arm had failed.
func (l *Learner) describe(p *plan, query *decision.Query) bool {
	last, outage := l.Regression.Round, &l.Shared.Outage
	if !query.Features.Any && (last == 0 || l.progress.Rounds-last >= featureGrace) || outage.Likely && !outage.Undone {
		return false
	}
	f := &p.features
	p.Features, f.model, f.request = f, &l.Regression, query.Features.Request.All()
	f.offered, f.ends, f.given = f.offered[:0], f.ends[:0], f.given[:0]
	f.corrections = append(f.corrections[:0], make([]float64, len(p.Offers))...)
	listed := 0
	for i := range p.Offers {
		var given *feature.Set
		if sets := query.Features.Candidates; len(sets) > 0 {
			listed += slices.Index(query.Arms[listed:], p.Offers[i].Arm) // Offers are in the order of the list.
			given = sets[listed]
		}
		f.offered = appendArm(f.offered, l.catalog.Arms.At(p.Offers[i].Arm))
		f.offered = appendCandidate(f.offered, given, &p.Candidates[i], p.Offers[i].Value)
		f.ends, f.given = append(f.ends, len(f.offered)), append(f.given, given)
	}
	return true
}

// noteFeatures puts in the fact the features of the request and of its picks, and any names that are new. An arm's own
// features are left out, as they are in the catalog.
func (l *Learner) noteFeatures(p *plan, query *decision.Query, chosen []Choice) {
	f, choice, noted := p.Features, &p.decided.Choice, &p.decided.Appraisal
	noted.Featured = query.Features.Any
	if len(chosen) == 0 {
		return
	}
	choice.Features = feature.Pack(choice.Features, f.request)
	noted.Names = l.appendNewNames(noted.Names, query.Features.Request)
	for _, c := range chosen {
		all, given := f.of(c.Offer), f.given[c.Offer]
		own := len(given.All())
		if p.Candidates[c.Offer].Scored {
			own++
		}
		choice.Features = feature.Pack(choice.Features, all[len(all)-own:])
		noted.Names = l.appendNewNames(noted.Names, given)
	}
}

func (l *Learner) appendNewNames(dst []feature.Name, set *feature.Set) []feature.Name {
	for _, f := range set.All() {
		if !l.Regression.Knows(f.Key) {
			dst = append(dst, set.NameOf(f.Key))
		}
	}
	return dst
}
