package extension

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests run on a simulated clock.

func TestAJobThatIsNeverClaimedTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDatabase()
		j := db.newJob(&planning{token: newToken()})
		j.awaitClaim(claimTimeout)
		j.Release()
		db.mutex.Lock()
		assert.Len(t, db.jobs, 1)
		db.mutex.Unlock()
		time.Sleep(claimTimeout)
		synctest.Wait()
		require.Empty(t, db.jobs)
	})
}

func TestAPlanThatNeverRunsLeavesTheCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cache planCache
		cache.put(&planning{})
		cache.mutex.Lock()
		assert.Len(t, cache.plans, 1)
		cache.mutex.Unlock()
		time.Sleep(planLifetime)
		synctest.Wait()
		require.Empty(t, cache.plans)
	})
}
