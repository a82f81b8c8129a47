%% A Locus process: the transition and the boundary law. Times here are BEAM's own.
-module(fcb_locus).
-export([start/3]).

-define(MASK, 16#FFFFFFFF).
-define(ADMITTED, 1).
-define(NOT_POSSESSED, 2).
-define(STALE_GENERATION, 3).

-compile({inline, [mix/1, clock/0]}).

-record(state, {generation = 0, residency = 0, transition = 0, digest = 0, words}).
-record(locus, {
    id, script, run, state,
    admitted = 0, not_possessed = 0, stale_generation = 0, moves = 0, unserved = 0,
    largest_gap = 0, last_progress = none, inflight = none, closed_samples = []
}).

start(Id, Script, Run) ->
    Words = list_to_tuple([mix(8 * Id + J) || J <- lists:seq(1, 8)]),
    spawn_link(fun() ->
        wait(#locus{id = Id, script = Script, run = Run, state = #state{words = Words}})
    end).

clock() -> erlang:monotonic_time().

mix(X) ->
    Y = ((X bxor (X bsr 16)) * 16#045D9F3B) band ?MASK,
    Y bxor (Y bsr 16).

%% The guard gives the compiler the range that it needs to leave out the bignum checks.
work(W, 0) -> W;
work(W, Rounds) when is_integer(W), W >= 0, W =< ?MASK, is_integer(Rounds) ->
    work(mix((W + 16#9E3779B9) band ?MASK), Rounds - 1).

transition(#state{residency = Residency} = S, Holder, _, _) when Holder =/= Residency ->
    {?NOT_POSSESSED, S};
transition(#state{generation = Current} = S, _, Generation, _) when Generation =/= Current ->
    {?STALE_GENERATION, S};
transition(#state{transition = T, digest = Digest, words = Words}, Holder, Generation, Step) ->
    {Arg, Rounds, Move} = Step,
    Slot = (T band 7) + 1,
    Word = (element(Slot, Words) + (work(Arg, Rounds) bxor T)) band ?MASK,
    {?ADMITTED, #state{
        generation = (Generation + Move) band ?MASK,
        residency = (Holder + Move) band 3,
        transition = (T + 1) band ?MASK,
        digest = (Digest + mix((Word + Generation) band ?MASK)) band ?MASK,
        words = setelement(Slot, Words, Word)
    }}.

%% The boundary law. The clock never goes back, so an entity that has met the deadline finds every
%% later intent late. State is immutable: not keeping the new one is the rollback.
attempt(L, Holder, Generation, {_, _, Move} = Step, Deadline) ->
    case clock() of
        Begin when Begin > Deadline ->
            late;
        Begin ->
            {Outcome, State} = transition(L#locus.state, Holder, Generation, Step),
            case clock() of
                Complete when Complete > Deadline ->
                    {inflight, L#locus{inflight = {Begin, Complete}}};
                Complete ->
                    {Outcome, Begin, Complete, credit(Outcome, State, Move, L)}
            end
    end.

credit(?ADMITTED, State, Move, #locus{admitted = Admitted, moves = Moves} = L) ->
    L#locus{state = State, admitted = Admitted + 1, moves = Moves + Move};
credit(?NOT_POSSESSED, _, _, L) ->
    L#locus{not_possessed = L#locus.not_possessed + 1};
credit(?STALE_GENERATION, _, _, L) ->
    L#locus{stale_generation = L#locus.stale_generation + 1}.

wait(#locus{script = Script} = L) ->
    receive
        {intent, Number, Holder, Generation, Step} when Script =:= [] ->
            wait(serve(L, Number, Holder, Generation, Step));
        {intent, _, _, _, _} ->
            wait(cycle(L, Script, 0, persistent_term:get(fcb_deadline)));
        {started, From} ->
            From ! started,
            wait(L);
        {report, From} ->
            From ! {report, report(L)}
    end.

serve(#locus{run = #{samples := Samples}} = L, Number, Holder, Generation, Step) ->
    case attempt(L, Holder, Generation, Step, persistent_term:get(fcb_deadline)) of
        late ->
            L#locus{unserved = L#locus.unserved + 1};
        {inflight, Next} ->
            Next;
        {Outcome, Begin, Complete, Next} ->
            atomics:put(Samples, 3 * Number + 1, Outcome),
            atomics:put(Samples, 3 * Number + 2, Begin),
            atomics:put(Samples, 3 * Number + 3, Complete),
            Next
    end.

%% A closed loop, until the deadline stops it. BEAM preempts, so it never offers to yield.
cycle(L, [], UntilSample, Deadline) ->
    cycle(L, L#locus.script, UntilSample, Deadline);
cycle(#locus{state = S, last_progress = Ready} = L, [Step | Rest], UntilSample, Deadline) ->
    case attempt(L, S#state.residency, S#state.generation, Step, Deadline) of
        late ->
            L;
        {inflight, Next} ->
            Next;
        {?ADMITTED, _, Complete, Next} when UntilSample > 0 ->
            cycle(progress(Next, Complete), Rest, UntilSample - 1, Deadline);
        {?ADMITTED, Begin, Complete, #locus{run = #{sample_every := Every}} = Next} ->
            Kept = [{L#locus.admitted, Ready, Begin, Complete} | L#locus.closed_samples],
            cycle(progress(Next#locus{closed_samples = Kept}, Complete), Rest, Every - 1, Deadline)
    end.

progress(#locus{last_progress = Last, largest_gap = Gap} = L, Now) when Last =/= none, Now - Last > Gap ->
    L#locus{last_progress = Now, largest_gap = Now - Last};
progress(L, Now) ->
    L#locus{last_progress = Now}.

%% {The Locus's row of the result, its closed-loop samples}, on the shared clock.
report(#locus{id = Id, state = S, run = #{clock := Clock}} = L) ->
    Shared = fun(none) -> 0; (Time) -> fcb_clock:to_shared(Clock, Time) end,
    Inflight =
        case L#locus.inflight of
            none -> [0, 0, 0, 0];
            {Began, Completed} -> [1, Id, Shared(Began), Shared(Completed)]
        end,
    Totals = [
        [S#state.generation, S#state.residency, S#state.transition, S#state.digest],
        tuple_to_list(S#state.words),
        [L#locus.admitted, L#locus.not_possessed, L#locus.stale_generation, L#locus.moves],
        [L#locus.unserved, L#locus.largest_gap, Shared(L#locus.last_progress)],
        Inflight
    ],
    Samples = [
        [Id, Number, Shared(Ready), Shared(Begin), Shared(Complete)]
     || {Number, Ready, Begin, Complete} <- L#locus.closed_samples
    ],
    {lists:append(Totals), Samples}.
