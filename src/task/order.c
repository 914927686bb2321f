#include "task/order.h"

#include "task/submitter.h"

enum { CHUNK_SUCCESSORS = 6, LINK_TAKEN = 1 };

struct spare_link {
	pool_word taken;
	struct spare_link *next;
};

struct successor_chunk {
	pool_word taken;
	struct successor_chunk *next;
	struct task *tasks[CHUNK_SUCCESSORS];
};

struct reader_group {
	pool_word taken;
	/* Readers subtract one each, and the next writer adds their number. Whoever brings it to 0 lets the
	 * writer go, and frees the group. */
	_Atomic int64_t remaining;
	_Atomic(struct task *) writer;
};

_Static_assert(sizeof(struct successor_chunk) == LINK_SIZE, "a chunk fills its slot");

/* ---- Locking the handles ---- */

/* Only the thread that has this may wait for a handle while it holds another. */
static pthread_mutex_t right_of_way = PTHREAD_MUTEX_INITIALIZER;

static void unlock_uses(const struct use *use, const struct use *end)
{
	for (; use < end; use++)
		if (use->access)
			handle_unlock(use->handle);
}

void order_unlock(const struct task *task)
{
	unlock_uses(task->uses, task->uses + task->use_count);
}

static inline bool lock_uses(struct task *task, uint32_t id, bool may_wait)
{
	for_each_use (use, task) {
		if (!use->access)
			continue;
		uint32_t holder = handle_try_lock(use->handle, id);
		if (unlikely(holder == id)) {
			task->uses[use->handle->first_use].access |= use->access;
			use->access = 0;
			continue;
		}
		if (unlikely(holder)) {
			if (!may_wait && use != task->uses) {
				unlock_uses(task->uses, use);
				return false;
			}
			handle_lock(use->handle, id);
		}
		use->handle->first_use = (uint32_t)(use - task->uses);
	}
	return true;
}

static int stock_links(struct submitter *self, size_t count)
{
	while (self->spare_count < count) {
		struct spare_link *link = pool_take(&self->links, LINK_TAKEN);
		if (!link)
			return rill_fail(-ENOMEM, "out of memory for a task's dependencies");
		if (self->links.cursor != self->links.end)
			prefetch_to_write(self->links.cursor);
		link->next = self->spare_links;
		self->spare_links = link;
		self->spare_count++;
	}
	return 0;
}

static void *take_link(struct submitter *self)
{
	struct spare_link *link = self->spare_links;
	self->spare_links = link->next;
	self->spare_count--;
	return link;
}

int order_lock(struct submitter *self, struct task *task)
{
	/* A use needs a group and a chunk at most. */
	int status = stock_links(self, 2 * (size_t)task->use_count);
	if (unlikely(status) || likely(lock_uses(task, self->id, false)))
		return status;
	pthread_mutex_lock(&right_of_way);
	lock_uses(task, self->id, true);
	pthread_mutex_unlock(&right_of_way);
	return 0;
}

static bool touches_value(const struct task *task)
{
	return task->kind == TASK_CODELET || task->kind == TASK_ACQUIRE;
}

int order_check_values(const struct task *task)
{
	for_each_use (use, task) {
		if (unlikely(!handle_is_live(use->handle)))
			return handle_refuse(use->handle);
		if (unlikely(!use->handle->has_value) && use->access & RILL_R && touches_value(task))
			return rill_fail(-ENODATA, "it reads %s, which nothing has written",
					 data_label(&use->handle->data).text);
	}
	return 0;
}

/* ---- Edges ---- */

/* False if the task has been released, whether or not its slot has a new tenant. */
static inline bool change_state(struct task *task, uint64_t open, uint64_t flag)
{
	for (unsigned turns = 0;; spin_turn(&turns)) {
		uint64_t state = load_acquire(&task->state);
		if (state == open && atomic_compare_exchange_strong(&task->state, &state, open | flag))
			return true;
		if ((state & ~(uint64_t)TASK_LOCKED) != open)
			return false;
	}
}

static struct task **successor_slot(const struct task *task, uint32_t index)
{
	return &task->last_chunk->tasks[(index - INLINE_SUCCESSORS) % CHUNK_SUCCESSORS];
}

static void append_to_chunks(struct submitter *self, struct task *task, struct task *successor)
{
	uint32_t index = task->successor_count;
	if ((index - INLINE_SUCCESSORS) % CHUNK_SUCCESSORS == 0) {
		struct successor_chunk *chunk = take_link(self);
		chunk->next = chunk;
		if (index > INLINE_SUCCESSORS) {
			chunk->next = task->last_chunk->next;
			task->last_chunk->next = chunk;
		}
		task->last_chunk = chunk;
	}
	*successor_slot(task, index) = successor;
}

/* Returns the number of edges added. */
static int follow_writer(struct submitter *self, rill_data *handle, struct task *task)
{
	struct task *writer = load_relaxed(&handle->writer);
	uint64_t open = handle->writer_serial << TASK_SERIAL_SHIFT;
	if (!writer)
		return 0;
	if (!change_state(writer, open, TASK_LOCKED)) {
		store_relaxed(&handle->writer, NULL);
		return 0;
	}
	if (likely(writer->successor_count < INLINE_SUCCESSORS))
		writer->successors[writer->successor_count] = task;
	else
		append_to_chunks(self, writer, task);
	writer->successor_count++;
	store_release(&writer->state, open);
	return 1;
}

static int follow_readers(rill_data *handle, struct task *task)
{
	struct reader_group *group = handle->readers;
	int64_t count = handle->reader_count;
	handle->reader_count = 0;
	store_release(&group->writer, task);
	if (atomic_fetch_add(&group->remaining, count) + count == 0) {
		store_relaxed(&group->writer, NULL);
		return 0;
	}
	handle->readers = NULL;
	return 1;
}

static void join_readers(struct submitter *self, struct use *use)
{
	rill_data *handle = use->handle;
	if (!handle->readers) {
		handle->readers = take_link(self);
		atomic_init(&handle->readers->remaining, 0);
		atomic_init(&handle->readers->writer, NULL);
	}
	handle->reader_count++;
	store_release(&use->readers, handle->readers);
}

bool order_link(struct submitter *self, struct task *task)
{
	store_release(&task->state, task->job.order << TASK_SERIAL_SHIFT);
	int32_t edges = 0;
	for_each_use (use, task) {
		rill_data *handle = use->handle;
		if (use->access == RILL_R) {
			edges += follow_writer(self, handle, task);
			join_readers(self, use);
		} else if (use->access) {
			edges += handle->reader_count ? follow_readers(handle, task)
						      : follow_writer(self, handle, task);
			store_relaxed(&handle->writer, task);
			handle->writer_serial = task->job.order;
			handle->has_value |= touches_value(task);
		}
	}
	if (unlikely(task->kind == TASK_UNREGISTER))
		handle_doom(task->uses[0].handle);
	order_unlock(task);
	return !edges || atomic_fetch_add(&task->pending, edges) + edges == 0;
}

/* ---- Releasing ---- */

static inline void for_each_direct_successor(struct task *task, void (*visit)(struct task *, void *),
					     void *arg, bool free_chunks)
{
	uint32_t count = task->successor_count, index = 0;
	for (; index < count && index < INLINE_SUCCESSORS; index++)
		visit(task->successors[index], arg);
	struct successor_chunk *next = index < count ? task->last_chunk->next : NULL;
	while (index < count) {
		struct successor_chunk *chunk = next;
		next = chunk->next;
		for (uint32_t i = 0; i < CHUNK_SUCCESSORS && index < count; i++, index++)
			visit(chunk->tasks[i], arg);
		if (free_chunks)
			pool_give(chunk, LINK_SIZE);
	}
}

static inline void satisfy(struct task *successor, void *ready)
{
	prefetch_to_write(&successor->job);
	if (atomic_fetch_sub(&successor->pending, 1) != 1)
		return;
	prefetch_to_read(&successor->arg);
	task_list_append(ready, successor);
}

void order_release(struct task *task, struct task_list *ready)
{
	change_state(task, task->job.order << TASK_SERIAL_SHIFT, TASK_CLOSED);
	for_each_direct_successor(task, satisfy, ready, true);
	for_each_use (use, task) {
		struct reader_group *group = load_relaxed(&use->readers);
		if (group && atomic_fetch_sub(&group->remaining, 1) == 1) {
			satisfy(load_relaxed(&group->writer), ready);
			pool_give(group, LINK_SIZE);
		}
	}
}

/* ---- Diagnosis ---- */

bool order_pin(struct task *task)
{
	uint64_t state = load_acquire(&task->state) & ~(uint64_t)TASK_LOCKED;
	return state && !(state & TASK_CLOSED) && change_state(task, state, TASK_LOCKED);
}

void order_unpin(struct task *task)
{
	store_release(&task->state, load_relaxed(&task->state) & ~(uint64_t)TASK_LOCKED);
}

void order_visit_successors(struct task *task, void (*visit)(struct task *successor, void *arg), void *arg)
{
	for_each_direct_successor(task, visit, arg, false);
	for_each_use (use, task) {
		struct reader_group *group = load_acquire(&use->readers);
		struct task *writer = group ? load_acquire(&group->writer) : NULL;
		if (writer)
			visit(writer, arg);
	}
}
