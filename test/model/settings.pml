/* What `spin -DNAME=VALUE` can set. */

/* Times are in ticks. A permit still holds at the age of L, and a feed at W after the last one is still in time. */
#ifndef L
#define L 1
#endif
#ifndef W
#define W 1
#endif
/* The tenth that the leader adds. Clocks do not drift here, so it only breaks the tie. */
#define MARGIN 1
#define WAIT (L + 3 * W + MARGIN - (FLAW == WAIT_OF_2W) * W - (FLAW == WAIT_A_TICK_SHORT))

/* A record names N witnesses. A permit needs R yeses, and a fence F refusals. */
#ifndef N
#define N 1
#endif
#define R (N / 3 + 1)
#define F (N - R + 1 - (FLAW == TOO_FEW_REFUSALS))

/* What can happen. Lost and late writes and answers, stalls, others' writes and crashes of the leader always can. */
#ifndef SLOW_READS
#define SLOW_READS 0
#endif
#ifndef FEEDER_CRASHES
#define FEEDER_CRASHES 0
#endif
#ifndef WITNESS_CRASHES
#define WITNESS_CRASHES 0
#endif
#ifndef CHANGES
#define CHANGES 0
#endif
#ifndef DISARMS
#define DISARMS 0
#endif
#ifndef WIPES
#define WIPES 0
#endif

/* For S10: nobody fences, and the feeder and its witnesses keep to these times. */
#ifndef ONLY_THE_API_FAILS
#define ONLY_THE_API_FAILS 0
#endif
#define ANSWER_WITHIN 1
/* As seldom as L and W allow. */
#define ASK_EVERY (L - ANSWER_WITHIN)
#define FEED_EVERY (W - ASK_EVERY - ANSWER_WITHIN + (FLAW == FEEDS_TOO_SELDOM))

/* A planted flaw, which the search must find. */
#ifndef FLAW
#define FLAW 0
#endif
#define PERMIT_FROM_ANSWER 1
#define TOO_FEW_REFUSALS 2
#define WAIT_OF_2W 3
#define WAIT_A_TICK_SHORT 4
#define REPORT_BEFORE_DISK 5
#define KEY_OUTLIVES_REFUSALS 6
#define V_BEFORE_CONFIRMED 7
#define V_DESPITE_DOUBT 8
#define RECORD_DURING_V 9
#define OBEYS_ONLY_NEW 10
#define OBEYS_ONLY_OLD 11
#define NO_SETTLING 12
#define LATE_REPLY_IS_A_VIEW 13
#define NO_LAST_LOOK 14
#define ORDER_ID_USED_AGAIN 15
#define OPENS_UNSETTLED 16
#define OPENS_IN_DOUBT 17
#define PAUSES_WITH_NO_RECORD 18
#define FEEDS_TOO_SELDOM 19

/* Something good that the search must reach, since a model in which nothing happens is safe too. */
#ifndef GOAL
#define GOAL 0
#endif
#define RELEASE 1
#define DISARM 2
#define CHANGE_OF_WITNESSES 3
#define TAKEOVER 4
#define FEED_THROUGH_OUTAGE 5
