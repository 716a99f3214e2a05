package session

// Complete returns the spec with its defaults as of now, and the first fault that needs no session to find.
func (s Spec) Complete(now int64) (Spec, error) {
	s = s.withDefaults(now)
	return s, s.validate()
}
