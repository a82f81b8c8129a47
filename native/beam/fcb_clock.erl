%% erlang:monotonic_time/0 counts CLOCK_MONOTONIC nanoseconds from an origin of its own.
-module(fcb_clock).
-export([calibrate/0, to_shared/2, from_shared/2]).

%% The tightest of many brackets round a reading of the OS clock. The harness checks the result
%% against its own clock, before the run and after it.
calibrate() ->
    1000000000 = erlang:convert_time_unit(1, second, native),
    {_Width, Own, Shared} = lists:min([bracket() || _ <- lists:seq(1, 200)]),
    {Own, Shared}.

bracket() ->
    Before = erlang:monotonic_time(),
    Source = erlang:system_info(os_monotonic_time_source),
    After = erlang:monotonic_time(),
    {clock_id, 'CLOCK_MONOTONIC'} = lists:keyfind(clock_id, 1, Source),
    {time, Shared} = lists:keyfind(time, 1, Source),
    {After - Before, Before + (After - Before) div 2, Shared}.

%% The offset alone would be a bignum, so it is kept as two small integers.
to_shared({Own, Shared}, Time) -> Time - Own + Shared.

from_shared({Own, Shared}, Time) -> Time - Shared + Own.
