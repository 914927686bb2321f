#include "mpi/message.h"

#include "mpi/pairing.h"
#include "mpi/receiving.h"
#include "mpi/sending.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { PAYLOAD_ALIGNMENT = 256, TAG_TEXT_SIZE = 32 };

size_t message_count;

/* One thread makes a message and another ends it, which is malloc()'s slowest case. */
static struct pool pool;
static pthread_mutex_t taker_lock = PTHREAD_MUTEX_INITIALIZER;

void messages_open(void)
{
	pool_init(&pool, sizeof(struct message));
}

void messages_close(void)
{
	pool_destroy(&pool);
}

static struct verdict *new_verdict(int status)
{
	struct verdict *verdict = must_reallocate(NULL, sizeof *verdict);
	*verdict = verdict_of(status);
	return verdict;
}

/* ---- Submitting ---- */

static void take_posting(struct chore *chore)
{
	struct message *message = container_of(chore, struct message, posting);
	message_count++;
	(message->single.is_send ? pairing_post : receiving_post)(message);
}

static void take_grant(struct chore *chore)
{
	struct message *message = container_of(chore, struct message, granting);
	message->is_granted = true;
	if (message->refusal)
		message_fail(message, verdict_raise(message->refusal));
	if (rill_is_tracing())
		message->start_time = rill_now();
	(message->single.is_send ? sending_advance : receiving_advance)(message);
}

static void note_grant(const rill_grant *grant, void *arg)
{
	struct message *message = arg;
	message->grant = *grant;
	if (grant->status)
		message->refusal = new_verdict(grant->status);
	engine_post(&message->granting);
}

/* Zeroed, but for the word, which other takers read. */
static struct message *take_message(void)
{
	pthread_mutex_lock(&taker_lock);
	struct message *message = must_take(&pool);
	pthread_mutex_unlock(&taker_lock);
	memset(&message->posting, 0,
	       offsetof(struct message, small_payload) - offsetof(struct message, posting));
	return message;
}

/* The posting goes first, since the loan may be granted at once. */
static int submit(rill_loan_request *request, struct address address, bool is_send)
{
	rill_data_info info = { 0 };
	int status = rill_get_data(request->data, &info);
	struct message *message = take_message();
	message->posting.run = take_posting;
	message->single = (struct single){ .address = address,
					   .is_send = is_send,
					   .epoch = load_relaxed(&world_epoch) };
	message->data = status ? NULL : request->data;
	message->bytes = message->size = info.bytes;
	message->custom = info.custom;
	message->granting.run = take_grant;
	bool is_large = info.bytes > LARGEST_IN_NOTE;
	if (!status && (!is_send || is_large))
		status = rill_event_create(&message->gate);
	if (!is_large || info.custom || (!is_send && !info.is_temporary))
		request->or_nodes = 0;
	request->after = message->gate;
	request->granted = note_grant;
	request->arg = message;
	engine_post(&message->posting);
	if (status || (status = rill_lend(request)))
		note_grant(&(rill_grant){ .status = status }, message);
	return status;
}

int message_send(rill_data *data, struct address to, rill_event *done)
{
	return submit(&(rill_loan_request){ .data = data,
					    .access = RILL_R,
					    .or_nodes = world.direct_nodes,
					    .purpose = world.purposes[to.peer].sending,
					    .done = done },
		      to, true);
}

int message_receive(rill_data *data, struct address from, int node, rill_event *done)
{
	return submit(&(rill_loan_request){ .data = data,
					    .access = RILL_W,
					    .or_nodes = world.direct_nodes & UINT64_C(1) << node,
					    .purpose = world.purposes[from.peer].receiving,
					    .done = done },
		      from, false);
}

/* ---- On the progress thread ---- */

size_t messages_count_awaited(void)
{
	return message_count - sending_count_parked();
}

bool messages_have_payloads(void)
{
	return sending_has_payloads() || receiving_has_payloads();
}

void message_open_gate(struct message *message)
{
	if (message->gate && !message->is_gate_open)
		rill_event_trigger(message->gate, 0, NULL);
	message->is_gate_open = true;
}

void message_fail(struct message *message, int status)
{
	if (status && !message->verdict)
		message->verdict = new_verdict(status);
}

struct label message_label(const struct message *message)
{
	const struct address *address = &message->single.address;
	struct label label = { "the data" };
	bool is_named = message->is_granted && message->grant.loan;
	if (is_named)
		rill_describe_data(message->data, label.text, sizeof label.text - TAG_TEXT_SIZE);
	if (address->is_explicit || !is_named)
		snprintf(strchr(label.text, 0), TAG_TEXT_SIZE, " with %s %llu",
			 address->is_explicit ? "tag" : "id", (unsigned long long)address->id);
	return label;
}

void *message_memory(const struct message *message)
{
	const rill_view *view = &message->grant.view;
	if (message->custom)
		return NULL;
	size_t packed_stride = 1;
	for (unsigned dim = 0; dim < view->dims; packed_stride *= view->shape[dim++])
		if (view->shape[dim] > 1 && view->stride[dim] != packed_stride)
			return NULL;
	return view->ptr;
}

void message_adopt_payload(struct message *message, void *bytes)
{
	message->payload = bytes;
	counter_add(&counters.buffered, message->size);
	if (counters.buffered > counters.most_buffered)
		store_relaxed(&counters.most_buffered, counters.buffered);
}

/* Only a custom layout is placed in the payload, and needs its alignment. */
static void *allocate_payload(struct message *message)
{
	if (!message->custom)
		return message->size <= sizeof message->small_payload ? message->small_payload
								      : malloc(message->size);
	void *bytes = NULL;
	return posix_memalign(&bytes, PAYLOAD_ALIGNMENT, message->size ? message->size : 1) ? NULL : bytes;
}

bool message_reserve_payload(struct message *message)
{
	void *bytes = allocate_payload(message);
	if (bytes)
		message_adopt_payload(message, bytes);
	else
		message_fail(message,
			     rill_fail(-ENOMEM, "out of memory for a message of %zu bytes", message->size));
	return bytes;
}

void message_return_loan(struct message *message)
{
	if (!message->grant.loan)
		return;
	if (message->start_time && !message->verdict)
		rill_trace_message(&(rill_message){ .peer = message->single.address.peer,
						    .is_receive = !message->single.is_send,
						    .tag = (int64_t)message->single.address.id,
						    .bytes = message->size,
						    .data = message->data,
						    .start = message->start_time,
						    .end = rill_now(),
						    .channel = message->single.address.is_explicit,
						    .loan = message->grant.loan });
	rill_loan_return(message->grant.loan, message->verdict ? verdict_raise(message->verdict) : 0);
	message->grant.loan = NULL;
}

void message_finish(struct message *message)
{
	if (message->payload)
		counter_add(&counters.buffered, -message->size);
	if (message->payload != message->small_payload)
		free(message->payload);
	message_return_loan(message);
	rill_event_destroy(message->gate);
	free(message->refusal);
	free(message->verdict);
	pool_give(message, sizeof *message);
	message_count--;
}
