/* Records. A names the witnesses from 0 on, and B has a new one in place of witness 0. */
#define NONE 0
#define A 1
#define B 2
#define WITNESSES (N + CHANGES)

/* Sets of witnesses and of records are bit masks. */
#define BIT(i) (1 << (i))
#define HAS(set, i) (((set) & BIT(i)) != 0)
#define COUNT(set) (HAS(set, 0) + HAS(set, 1) + HAS(set, 2) + HAS(set, 3))
#define MEMBERS(r) ((BIT(N) - 1) << ((r) - A))

mtype = {
  STOPPED, RUNNING, FIRED,              /* the device */
  NOTHING, OPEN, FEED, STOP,            /* what the feeder is about to do to it */
  NO_REQUEST, SENT, SERVED,             /* the feeder's read */
  WILLING, REFUSING, SILENT,            /* a witness; SILENT has its refusal on disk, or has lost its key */
  IDLE, COLLECTING, WAITING             /* the leader */
};

/* The object. Versions are only ever compared, so flags stand for them, and there is no bound on writes. */
byte record;
byte order;         /* the order's copy of the record */
bool canLand[3];    /* by record: a write is on its way, and is guarded by the present version */

mtype device = STOPPED;
byte timer;

/* The feeder's memory. */
bool isOpen, sawOrder, settled;
mtype act = NOTHING;
byte permitLeft;
bool hasView, viewIsCurrent;
byte view;          /* the record in the last consistent view */
bool inDoubt;
byte written;       /* the record of the write in doubt */
byte askIn, feedIn; /* only for S10 */

/* Its read. The reply to a write is such a read too, served just as the write lands. */
mtype request = NO_REQUEST;
byte requestAge, replyRecord;
bool replyHasOrder, replyIsCurrent, replyIsNews;

/* Its question. The nonce keeps answers to older ones out. */
byte question;      /* the records that were obeyed when it was sent */
byte questionAge, yeses;
#define ASKED (HAS(question, A) * MEMBERS(A) | HAS(question, B) * MEMBERS(B))

mtype witness[WITNESSES] = WILLING;
byte relayed;       /* the witnesses that an order may reach, now or at any later time */
byte reported;      /* those whose report may reach a leader, now or at any later time */

mtype leader = IDLE;
bool sameOrder;     /* the object holds an order with the id that the leader took up */
byte taken;         /* that order's record */
byte waitLeft;

/* Only for one flaw or goal. */
byte lateReply, apiSilence;
bool tookOver, wasArmed;

inline countDown(left) { left = (left > 0 -> left - 1 : 0) }
inline age(exists, ticks) { ticks = ((exists) && ticks <= L -> ticks + 1 : ticks) }

#define check(holds, message) if :: holds :: else -> printf(message); assert(false) fi
#define reached(goal, condition) check(!(GOAL == goal && (condition)), "broken: GOAL_REACHED\n")

inline newVersion() {
  canLand[NONE] = false; canLand[A] = false; canLand[B] = false;
  viewIsCurrent = false; replyIsCurrent = false
}

inline land(r) {
  printf("the write of record %d lands\n", r);
  wasArmed = wasArmed || GOAL == DISARM && r != NONE;
  record = r; newVersion()
}

inline endFence() { leader = IDLE; sameOrder = false; taken = NONE; waitLeft = 0 }

inline serve() {
  request = SERVED;
  if
  :: order != NONE -> replyHasOrder = true
  :: else -> replyRecord = record; replyIsCurrent = true; replyIsNews = (hasView && !viewIsCurrent)
  fi
}
