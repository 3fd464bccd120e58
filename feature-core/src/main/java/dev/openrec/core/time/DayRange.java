package dev.openrec.core.time;

import dev.openrec.core.UsageException;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.TreeSet;

/** A range of days that includes both ends. */
public record DayRange(LocalDate first, LocalDate last) {
    public static final DayRange ALL = new DayRange(LocalDate.MIN, LocalDate.MAX);

    public DayRange {
        if (last.isBefore(first)) {
            throw new UsageException("The last day, " + last + ", is before the first, " + first + ".");
        }
    }

    public static DayRange only(LocalDate day) {
        return new DayRange(day, day);
    }

    public DayRange span(DayRange other) {
        return new DayRange(Collections.min(List.of(first, other.first)), Collections.max(List.of(last, other.last)));
    }

    public boolean contains(LocalDate day) {
        return !day.isBefore(first) && !day.isAfter(last);
    }

    public long count() {
        return last.toEpochDay() - first.toEpochDay() + 1;
    }

    public List<LocalDate> toList() {
        return first.datesUntil(last.plusDays(1)).toList();
    }

    /** Groups days into sorted ranges of consecutive days. */
    public static List<DayRange> consecutiveRanges(Collection<LocalDate> days) {
        Deque<DayRange> runs = new ArrayDeque<>();
        for (LocalDate day : new TreeSet<>(days)) {
            boolean follows = !runs.isEmpty() && runs.getLast().last.plusDays(1).equals(day);
            runs.add(new DayRange(follows ? runs.removeLast().first : day, day));
        }
        return List.copyOf(runs);
    }

    @Override
    public String toString() {
        return first.equals(last) ? first.toString() : first + " to " + last;
    }
}
