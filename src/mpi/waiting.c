#include "mpi/waiting.h"

#include "mpi/agreement.h"
#include "mpi/ownership.h"
#include "mpi/pairing.h"

static atomic_bool is_in_collective;

static int enter_blocking(const char *function)
{
	int status = world_enter(function), has_ended = 0;
	if (status || (status = check_may_block(function)))
		return status;
	MPI_Finalized(&has_ended);
	return has_ended ? rill_fail(-EPERM,
				     "%s(): MPI has been finalised: call rill_mpi_shutdown() before "
				     "MPI_Finalize()",
				     function)
			 : 0;
}

int collective_enter(const char *function)
{
	int status = enter_blocking(function);
	if (!status && atomic_exchange(&is_in_collective, true))
		return rill_fail(-EBUSY,
				 "%s(): another thread is in rill_mpi_wait_all() or rill_mpi_shutdown()",
				 function);
	return status;
}

void collective_leave(void)
{
	atomic_store(&is_in_collective, false);
}

/* ---- On the progress thread ---- */

static void close_epoch(void *unused)
{
	(void)unused;
	pairing_close_epoch();
	agreement_expect();
}

static bool is_drained(void)
{
	return !messages_count_awaited() && !pairing_awaits_answers();
}

/* ---- Waits ---- */

static int wait_here(const char *function)
{
	struct verdict verdict = verdict_of(rill_wait_all());
	if (!is_stuck(verdict.status))
		engine_visit(function, NULL, NULL, is_drained);
	int deferred = take_deferred_error();
	return verdict.status ? verdict_raise(&verdict) : deferred;
}

static void end_reductions(void)
{
	ownership_lock();
	ownership_settle_all();
	ownership_unlock();
}

/* After the reductions, this rank has submitted all the inferred messages of the epoch. */
int wait_everywhere(const char *function)
{
	end_reductions();
	atomic_fetch_add(&world_epoch, 1);
	engine_visit(function, close_epoch, NULL, NULL);
	struct verdict verdict = verdict_of(wait_here(function));
	rill_trace_begin_wait(function);
	verdict = verdict_of(agree(function, verdict_raise(&verdict)));
	rill_trace_end_wait();
	return verdict_raise(&verdict);
}

int rill_mpi_wait_local(void)
{
	int status = enter_blocking(__func__);
	if (!status && world.flags & RILL_MPI_PRUNED)
		end_reductions();
	return status ? status : wait_here(__func__);
}

int rill_mpi_wait_all(void)
{
	int status = collective_enter(__func__);
	if (status)
		return status;
	status = wait_everywhere(__func__);
	collective_leave();
	return status;
}
