package decision

import (
	"cmp"

	"example.com/paceline/internal/fault"
	"example.com/paceline/internal/feature"
	"example.com/paceline/internal/spec"
)

// QueryFeatures are those of a request.
type QueryFeatures struct {
	// Any says that the request, one of its candidates or one of the session's arms has some.
	Any     bool
	Request *feature.Set
	// Candidates is empty unless there are Any, and the candidates are listed.
	Candidates []*feature.Set
}

// resolveFeatures checks a request's, and begins the query's.
func (r *Resolver) resolveFeatures(request *Request) error {
	traits, found := r.catalog.Action.Traits(), request.Features != nil || r.catalog.HasFeatures()
	for i := range request.Candidates {
		if set := request.Candidates[i].Features; set != nil {
			if err := traits.CheckFeatures("features", set, spec.MaxArmFeatures); err != nil {
				return fault.Within("candidates.arms", i, err)
			}
			found = true
		}
	}
	r.query.Features, r.features = QueryFeatures{Any: found, Request: request.Features}, r.features[:0]
	return traits.CheckFeatures("features", request.Features, spec.MaxRequestFeatures)
}

// Release lets go of the last request's features, which are its caller's memory.
func (r *Resolver) Release() {
	clear(r.features)
	r.query.Features = QueryFeatures{}
}

// fillFeatures packs an observation's as a decision's are. Named has the keys whose names are in earlier examples.
func (r *Resolver) fillFeatures(e *Example, o *Observation, named map[feature.Key]bool) error {
	if o.Features == nil && o.CandidateFeatures == nil {
		return nil
	}
	traits := r.catalog.Action.Traits()
	if err := cmp.Or(
		traits.CheckFeatures("features", o.Features, spec.MaxRequestFeatures),
		traits.CheckFeatures("candidate_features", o.CandidateFeatures, spec.MaxArmFeatures),
	); err != nil {
		return err
	}
	for _, set := range [...]*feature.Set{o.Features, o.CandidateFeatures} {
		e.Features = feature.Pack(e.Features, set.All())
		for _, f := range set.All() {
			if !named[f.Key] {
				named[f.Key], e.Names = true, append(e.Names, set.NameOf(f.Key))
			}
		}
	}
	return nil
}
