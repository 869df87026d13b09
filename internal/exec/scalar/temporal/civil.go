package temporal

// The proleptic Gregorian calendar repeats every 400 years. Counting from a March far in the past
// keeps every number positive, and puts a leap day at the end of its year.
const (
	daysPerEra = 146097
	// erasBack reaches before any year of 32 bits.
	erasBack = 6_000_000
	// originDays is the days from that March to 1970-01-01, and originMonths the months to January of the year 0.
	originDays   = erasBack*daysPerEra + 719468
	originMonths = erasBack*400*12 - 2
)

// monthAndDay returns the month of a date, counted from January of the year 0, and its day, counted from 1.
func monthAndDay(date int64) (month, day int64) {
	quarterDays := 4*uint64(date+originDays) + 3
	century, inCentury := quarterDays/daysPerEra, uint32(quarterDays%daysPerEra)|3
	year, dayOfYear := inCentury/1461, inCentury%1461/4
	sinceMarch := (5*dayOfYear + 2) / 153
	return int64(1200*century) + int64(12*year+sinceMarch) - originMonths, int64(dayOfYear-(153*sinceMarch+2)/5) + 1
}

// firstOfMonth returns the date on which a month begins that is counted as by monthAndDay.
func firstOfMonth(month int64) int64 {
	year, sinceMarch := uint64(month+originMonths)/12, uint64(month+originMonths)%12
	return int64(365*year+year/4-year/100+year/400+(153*sinceMarch+2)/5) - originDays
}

func monthOf(date int64) int64 {
	month, _ := monthAndDay(date)
	return month
}

func yearOf(date int64) int64 { return floorDivide(monthOf(date), 12) }

// civil returns the year, month and day of a date.
func civil(date int64) (year, month, day int64) {
	months, day := monthAndDay(date)
	year = floorDivide(months, 12)
	return year, months - 12*year + 1, day
}

// addMonths keeps the day within the month that it leads to.
func addMonths(date, months int64) int64 {
	const inEveryMonth = 28
	month, day := monthAndDay(date)
	date = firstOfMonth(month+months) + day - 1
	if day > inEveryMonth {
		return min(date, firstOfMonth(month+months+1)-1)
	}
	return date
}

// isoWeekday counts from 1 for Monday.
func isoWeekday(date int64) int64 { return date + 4 - 7*floorDivide(date+3, 7) }

func dayOfYear(date int64) int64 { return date - firstOfMonth(12*yearOf(date)) + 1 }

// thursdayOf returns the day that decides to which year the ISO week of a date belongs.
func thursdayOf(date int64) int64 { return date + 4 - isoWeekday(date) }
