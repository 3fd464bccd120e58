package dev.openrec.core.time;

/** Says whether the day or the month comes first in a date such as 01/02/2019. */
public enum DayMonthOrder {
    DMY,
    MDY
}
