package extension

// Capacity implements binder.Host.
func (j *job) Capacity() (bytes int64, spills bool) {
	return memoryLimit(j.Setting(memoryLimitSetting), j.Setting), false
}
