package dev.openrec.core.time;

import dev.openrec.core.UsageException;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.TreeSet;

/** From one day to another, both included. */
public record Days(LocalDate first, LocalDate last) {
    public static final Days ALL = new Days(LocalDate.MIN, LocalDate.MAX);

    public Days {
        if (last.isBefore(first)) {
            throw new UsageException("The last day, " + last + ", is before the first, " + first + ".");
        }
    }

    public static Days only(LocalDate day) {
        return new Days(day, day);
    }

    public Days spanning(Days other) {
        return new Days(Collections.min(List.of(first, other.first)), Collections.max(List.of(last, other.last)));
    }

    public boolean include(LocalDate day) {
        return !day.isBefore(first) && !day.isAfter(last);
    }

    public long count() {
        return last.toEpochDay() - first.toEpochDay() + 1;
    }

    public List<LocalDate> each() {
        return first.datesUntil(last.plusDays(1)).toList();
    }

    /** Days in order, with each run of them as its two ends. */
    public static List<Days> runsOf(Collection<LocalDate> days) {
        Deque<Days> runs = new ArrayDeque<>();
        for (LocalDate day : new TreeSet<>(days)) {
            boolean follows = !runs.isEmpty() && runs.getLast().last.plusDays(1).equals(day);
            runs.add(new Days(follows ? runs.removeLast().first : day, day));
        }
        return List.copyOf(runs);
    }

    @Override
    public String toString() {
        return first.equals(last) ? first.toString() : first + " to " + last;
    }
}
