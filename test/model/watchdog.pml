/*
 * Fencing by watchdog, for one boot of one node. docs/testing.md says what this shows and what it leaves out.
 *
 * Each d_step is one event. Any number of ticks can pass between two events, and no event has to happen:
 * that is how messages get lost or late, and how processes stall or freeze.
 *
 * To read a trace, in a copy of this folder:
 *   spin -DWIPES -DFLAW=NO_LAST_LOOK -run -DBFS watchdog.pml
 *   spin -DWIPES -DFLAW=NO_LAST_LOOK -t -T -B watchdog.pml
 */
#include "settings.pml"
#include "state.pml"
#include "feeder.pml"

inline removeOrder() {
  order = NONE; sameOrder = false; newVersion();
  /* The leader's last look is bound to fail now, so the search need not follow it any further. */
  if
  :: FLAW != NO_LAST_LOOK && FLAW != ORDER_ID_USED_AGAIN -> endFence()
  :: else
  fi
}

active proctype Api() {
  do
  :: d_step { request == SENT -> printf("the API serves the read\n"); serve() }
  :: d_step { canLand[NONE] -> land(NONE) }
  :: d_step { canLand[A] -> land(A) }
  :: d_step { canLand[B] -> land(B) }
  :: d_step { printf("somebody writes another field\n"); newVersion() }
  :: d_step { WIPES -> printf("a person wipes the object\n"); record = NONE; removeOrder() }
  :: d_step { WIPES && order != NONE -> printf("a person removes the order\n"); removeOrder() }
  od
}

active [WITNESSES] proctype Witness() {
  byte me = _pid % WITNESSES;
  do
  :: d_step { witness[me] == WILLING && HAS(ASKED & ~yeses, me) ->
       printf("witness %d says yes\n", me);
       yeses = yeses | BIT(me)
     }
  :: d_step { witness[me] == WILLING && HAS(relayed, me) && WITNESS_CRASHES ->
       printf("witness %d stops saying yes\n", me);
       witness[me] = REFUSING;
       reported = reported | (FLAW == REPORT_BEFORE_DISK) * BIT(me)
     }
  /* Where no crash can come between the two steps, they are one. */
  :: d_step { witness[me] == (WITNESS_CRASHES -> REFUSING : WILLING) && HAS(relayed, me) ->
       printf("witness %d stores its refusal, and reports it\n", me);
       witness[me] = SILENT;
       reported = reported | BIT(me)
     }
  :: d_step { WITNESS_CRASHES && witness[me] == REFUSING ->
       printf("witness %d crashes\n", me);
       witness[me] = WILLING
     }
  :: d_step { WITNESS_CRASHES ->
       printf("witness %d loses its disk\n", me);
       witness[me] = (FLAW == KEY_OUTLIVES_REFUSALS -> WILLING : SILENT)
     }
  od
}

/* Any leader, past, present or frozen. A guarded write that lands is as good as a read and a write in one step. */
active proctype AnyLeader() {
  do
  :: d_step { !ONLY_THE_API_FAILS && record != NONE && order == NONE ->
       printf("a leader stores an order for record %d\n", record);
       order = record;
       relayed = relayed | MEMBERS(order);
       sameOrder = (FLAW == ORDER_ID_USED_AGAIN && leader != IDLE);
       newVersion()
     }
  od
}

/* The leader that releases. Others can only add orders and refusals, so one is enough to watch. */
active proctype Leader() {
  do
  :: d_step { leader == IDLE && order != NONE ->
       printf("the leader takes up the order\n");
       leader = COLLECTING; sameOrder = true; taken = order
     }
  :: d_step { leader == COLLECTING && COUNT(reported & MEMBERS(taken)) >= F ->
       printf("the leader starts to wait\n");
       leader = WAITING; taken = NONE; waitLeft = WAIT
     }
  /* A reset is for good, so a stall between this look and the release could only help. */
  :: d_step { leader == WAITING && waitLeft == 0 && (sameOrder || FLAW == NO_LAST_LOOK) ->
       printf("the leader releases the pods\n");
       check(device == FIRED, "broken: S1\n");
       reached(RELEASE, true)
     }
  :: d_step { leader != IDLE -> printf("the leader crashes\n"); endFence() }
  od
}

/* All that S10 assumes: time does not pass while the feeder or a witness is overdue. The API is never overdue. */
#define OVERDUE (askIn == 0 || question != 0 && questionAge == ANSWER_WITHIN || \
  isOpen && feedIn == 0 || act == FEED || act == STOP || MUST_RECORD_OR_STOP)

active proctype Clock() {
  do
  :: d_step { !(ONLY_THE_API_FAILS && OVERDUE) ->
       printf("tick\n");
       countDown(permitLeft); countDown(waitLeft); countDown(askIn); countDown(feedIn);
       age(request != NO_REQUEST, requestAge);
       age(question != 0, questionAge);
       if
       :: GOAL == FEED_THROUGH_OUTAGE && apiSilence <= L + W -> apiSilence++
       :: else
       fi;
       if
       :: device == RUNNING && timer == 0 ->
          printf("the watchdog resets the machine\n");
          device = FIRED; endProcess();
          check(!ONLY_THE_API_FAILS, "broken: S10\n")
       :: else -> countDown(timer)
       fi
     }
  od
}
