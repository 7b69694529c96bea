package engine

import "reflect"

// kept is a value that successive stages share, and what it was built from.
type kept struct{ key, value any }

// Kept returns what build gives, which must depend only on the key and the data as read.
// The latest value of each type is kept, so that one stage after another need not build
// it again. build may not call the job's With or Kept.
func Kept[T any](j *Job, key any, build func() T) T {
	s, kind := j.shared, reflect.TypeFor[T]()
	s.Lock()
	defer s.Unlock()
	if known, found := s.kept[kind]; !found || !reflect.DeepEqual(known.key, key) {
		if s.kept == nil {
			s.kept = map[reflect.Type]kept{}
		}
		s.kept[kind] = kept{key, build()}
	}
	return s.kept[kind].value.(T)
}

// Forget lets go of the kept value of a type, once no later stage will ask for it.
func Forget[T any](j *Job) {
	j.shared.Lock()
	defer j.shared.Unlock()
	delete(j.shared.kept, reflect.TypeFor[T]())
}
