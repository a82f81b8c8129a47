%% One process per Locus. This process reads the schedule, is the ingress, and writes the result.
-module(fcb_row).
-export([main/0]).

-define(VERSION, 1).
-define(WORD, 64/signed-little).

-record(row, {port, clock, loci, tick_ends, intents, capacity, received, samples, next = 0}).

main() ->
    %% init's process traps exits, and every receive would scan those of the Loci that have ended.
    process_flag(trap_exit, false),
    {ok, Schedule} = file:read_file(os:getenv("FCB_SCHEDULE")),
    <<"FCBSCHED", ?VERSION:?WORD, NLoci:?WORD, NTicks:?WORD, NIntents:?WORD, _:?WORD,
      SampleEvery:?WORD, Capacity:?WORD, Specs:(NLoci * 24)/binary, TickEnds:(NTicks * 8)/binary,
      Intents:(NIntents * 48)/binary, Steps/binary>> = Schedule,
    Clock = fcb_clock:calibrate(),
    Samples = atomics:new(3 * NIntents + 1, []),
    Run = #{clock => Clock, samples => Samples, sample_every => SampleEvery},
    Scripts = [script(Steps, Start, Length) || <<Start:?WORD, Length:?WORD, _:?WORD>> <= Specs],
    Loci = [fcb_locus:start(Id, Script, Run) || {Id, Script} <- lists:zip(lists:seq(0, NLoci - 1), Scripts)],
    [Locus ! {started, self()} || Locus <- Loci],
    [receive started -> ok end || _ <- Loci],
    Port = open_port({fd, 0, 1}, [binary, eof]),
    Row = #row{
        port = Port, clock = Clock, loci = list_to_tuple(Loci), tick_ends = TickEnds,
        intents = Intents, capacity = Capacity, received = atomics:new(NTicks + 1, []),
        samples = Samples
    },
    say(Row, "READY ~b", [?VERSION]),
    ingress(Row, <<>>).

script(Steps, Start, Length) ->
    Lines = binary:part(Steps, Start * 24, Length * 24),
    [{Arg, Rounds, Move} || <<Arg:?WORD, Rounds:?WORD, Move:?WORD>> <= Lines].

say(#row{port = Port}, Format, Values) ->
    port_command(Port, [io_lib:format(Format, Values), $\n]).

ingress(Row, <<Kind:?WORD, A:?WORD, B:?WORD, Rest/binary>>) ->
    ingress(handle(Kind, A, B, Row), Rest);
ingress(#row{port = Port} = Row, Partial) ->
    receive
        {Port, {data, Data}} when Partial =:= <<>> -> ingress(Row, Data);
        {Port, {data, Data}} -> ingress(Row, <<Partial/binary, Data/binary>>);
        {Port, eof} -> halt(0)
    end.

handle(_Ping = 1, _, _, #row{clock = Clock} = Row) ->
    say(Row, "CLOCK ~b", [fcb_clock:to_shared(Clock, erlang:monotonic_time())]),
    Row;
handle(_Arm = 2, T0, Deadline, #row{clock = Clock} = Row) ->
    persistent_term:put(fcb_t0, fcb_clock:from_shared(Clock, T0)),
    persistent_term:put(fcb_deadline, fcb_clock:from_shared(Clock, Deadline)),
    Row;
handle(_Tick = 3, Tick, _, #row{next = Next} = Row) ->
    atomics:put(Row#row.received, Tick + 1, erlang:monotonic_time()),
    <<End:?WORD>> = binary:part(Row#row.tick_ends, Tick * 8, 8),
    deliver(binary:part(Row#row.intents, Next * 48, (End - Next) * 48), Next, Row#row.loci),
    Row#row{next = End};
handle(_End = 4, _, _, #row{loci = Loci} = Row) ->
    Reports = [report(Locus) || Locus <- tuple_to_list(Loci)],
    ok = file:write_file(os:getenv("FCB_RESULT"), result(Row, Reports), [raw]),
    say(Row, "DONE", []),
    Row.

report(Locus) ->
    Locus ! {report, self()},
    receive {report, Report} -> Report end.

deliver(<<Id:?WORD, Holder:?WORD, Generation:?WORD, Arg:?WORD, Rounds:?WORD, Move:?WORD, Rest/binary>>,
        Number, Loci) ->
    element(Id + 1, Loci) ! {intent, Number, Holder, Generation, {Arg, Rounds, Move}},
    deliver(Rest, Number + 1, Loci);
deliver(<<>>, _, _) ->
    ok.

result(#row{clock = Clock, received = Received, samples = Samples} = Row, Reports) ->
    Time = fun(Array, Index) -> fcb_clock:to_shared(Clock, atomics:get(Array, Index)) end,
    Sample = fun(Number) ->
        case atomics:get(Samples, 3 * Number - 2) of
            0 -> [0, 0, 0];
            Outcome -> [Outcome, Time(Samples, 3 * Number - 1), Time(Samples, 3 * Number)]
        end
    end,
    Closed = lists:append([Own || {_, Own} <- Reports]),
    Kept = lists:sublist(Closed, Row#row.capacity),
    [
        <<"FCBRESLT">>,
        table([[?VERSION, length(Reports), length(Kept), length(Closed) - length(Kept)]]),
        table([Totals || {Totals, _} <- Reports]),
        table([[Time(Received, Tick)] || Tick <- lists:seq(1, byte_size(Row#row.tick_ends) div 8)]),
        table([Sample(N) || N <- lists:seq(1, byte_size(Row#row.intents) div 48)]),
        table(Kept)
    ].

table(Lines) -> <<<<Word:?WORD>> || Line <- Lines, Word <- Line>>.
