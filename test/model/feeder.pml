#define STORED_RECORD (FLAW == OBEYS_ONLY_NEW && written != NONE -> NONE : view)
#define DOUBTED_RECORD (FLAW == OBEYS_ONLY_OLD -> NONE : written)
#define OBEYED (settled * (BIT(STORED_RECORD) | BIT(DOUBTED_RECORD)) & ~BIT(NONE))
#define AGREES(r) (!HAS(question, r) || COUNT(yeses & MEMBERS(r)) >= R)

#define AT_WORK (device != FIRED && !sawOrder)
#define MAY_WRITE (hasView && !inDoubt)
#define MAY_ARM (isOpen && (act != STOP || FLAW == RECORD_DURING_V))
/* With the device open and no record, a write without one would bar both V and the witnesses while it is in doubt. */
#define MAY_WRITE_NO_RECORD (view != NONE -> DISARMS : !(settled && (isOpen || act == OPEN)))
#define MAY_START ((settled || FLAW == OPENS_UNSETTLED) && (!inDoubt || FLAW == OPENS_IN_DOUBT))
#define MAY_STOP (settled && view == NONE && (!inDoubt || FLAW == V_DESPITE_DOUBT) || \
  FLAW == V_BEFORE_CONFIRMED && settled && inDoubt && written == NONE)
/* Only the API could give a permit now, so V or a record is the very next step. */
#define MUST_RECORD_OR_STOP (isOpen && settled && view == NONE && !inDoubt && FLAW != PAUSES_WITH_NO_RECORD)

inline grant(ticks) {
  if
  :: FLAW == PERMIT_FROM_ANSWER -> permitLeft = L + 1
  :: else -> permitLeft = (L + 1 - ticks > permitLeft -> L + 1 - ticks : permitLeft)
  fi
}

inline write(r) {
  printf("the feeder sends a write of record %d\n", r);
  inDoubt = true; written = r;
  canLand[r] = canLand[r] || viewIsCurrent
}

inline endRequest() {
  request = NO_REQUEST; requestAge = 0;
  replyRecord = NONE; replyHasOrder = false; replyIsCurrent = false; replyIsNews = false
}

inline endQuestion() { question = 0; questionAge = 0; yeses = 0 }

inline forget() {
  settled = false; permitLeft = 0; hasView = false; viewIsCurrent = false; view = NONE;
  inDoubt = false; written = NONE; lateReply = NONE; tookOver = false;
  endRequest(); endQuestion()
}

inline endProcess() { forget(); isOpen = false; sawOrder = false; act = NOTHING }

inline takeView() {
  printf("the feeder sees record %d\n", replyRecord);
  grant(requestAge);
  if
  :: replyIsNews ->
     reached(CHANGE_OF_WITNESSES, view == A && written == B && replyRecord == B);
     settled = true; inDoubt = false; written = NONE
  :: else -> settled = settled || FLAW == NO_SETTLING
  fi;
  hasView = true; view = replyRecord; viewIsCurrent = replyIsCurrent; apiSilence = 0;
  endRequest()
}

inline takeReply() {
  if
  :: replyHasOrder -> printf("the feeder sees the order\n"); sawOrder = true; forget()
  :: else -> takeView()
  fi
}

/* Its talk with the API, one read at a time. It may want to arm, change or disarm at any moment. */
active proctype Recorder() {
  do
  :: d_step { AT_WORK && request == NO_REQUEST && SLOW_READS -> printf("the feeder sends a read\n"); request = SENT }
  :: d_step { AT_WORK && !SLOW_READS -> serve(); takeReply() }
  :: d_step { request != NO_REQUEST ->
       printf("the feeder gives up on its read\n");
       lateReply = (FLAW == LATE_REPLY_IS_A_VIEW -> replyRecord : NONE);
       endRequest()
     }
  :: d_step { request == SERVED -> takeReply() }
  :: d_step { request == SERVED && !replyHasOrder ->
       printf("the feeder takes the reply only as a permit\n");
       grant(requestAge); apiSilence = 0; endRequest()
     }
  :: d_step { lateReply != NONE && lateReply != view && hasView ->
       printf("a reply from long ago shows record %d\n", lateReply);
       view = lateReply; lateReply = NONE; viewIsCurrent = false
     }
  :: d_step { MAY_WRITE && MAY_ARM -> write(A) }
  :: d_step { MAY_WRITE && MAY_ARM && CHANGES -> write(B) }
  :: d_step { MAY_WRITE && MAY_WRITE_NO_RECORD -> write(NONE) }
  od
}

/* Its talk with the witnesses. */
active proctype Asker() {
  do
  :: d_step { question == 0 && askIn == 0 && !(ONLY_THE_API_FAILS && MUST_RECORD_OR_STOP) ->
       printf("the feeder asks the witnesses that it obeys, if any\n");
       question = OBEYED; askIn = ONLY_THE_API_FAILS * ASK_EVERY
     }
  :: d_step { question != 0 && AGREES(A) && AGREES(B) ->
       printf("the feeder has enough yeses\n");
       grant(questionAge); endQuestion()
     }
  :: d_step { question != 0 && !ONLY_THE_API_FAILS -> printf("the feeder gives up on its question\n"); endQuestion() }
  od
}

/* Its use of the device: first a check, and at any later time the act. */
active proctype Feeder() {
  do
  :: d_step { act == NOTHING && !isOpen && permitLeft > 0 && (device == RUNNING || MAY_START) ->
       printf("the feeder decides to open\n");
       act = OPEN
     }
  :: d_step { act == NOTHING && isOpen && feedIn == 0 ->
       printf("the feeder checks its permit: %d\n", permitLeft > 0);
       act = (permitLeft > 0 -> FEED : NOTHING); feedIn = ONLY_THE_API_FAILS * FEED_EVERY
     }
  :: d_step { act == NOTHING && isOpen && DISARMS && MAY_STOP -> printf("the feeder decides on V\n"); act = STOP }
  :: d_step { act == OPEN ->
       printf("the feeder opens the device\n");
       tookOver = (GOAL == TAKEOVER && device == RUNNING && view != NONE);
       isOpen = true; device = RUNNING; timer = W; act = NOTHING
     }
  :: d_step { act == FEED ->
       printf("the feeder feeds\n");
       reached(TAKEOVER, tookOver && OBEYED != 0);
       reached(FEED_THROUGH_OUTAGE, apiSilence > L + W && view == A && written == B);
       timer = W; act = NOTHING
     }
  :: d_step { act == STOP ->
       printf("the feeder writes V and closes the device\n");
       reached(DISARM, wasArmed);
       isOpen = false; device = STOPPED; timer = 0; act = NOTHING
     }
  :: d_step { FEEDER_CRASHES && device != FIRED ->
       printf("the feeder crashes, and a new one starts\n");
       timer = (isOpen -> W : timer); endProcess()
     }
  od
}
