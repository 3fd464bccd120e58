package dev.openrec.core.time;

/** How to read a date such as 01/02/2019. */
public enum DayMonthOrder {
    DMY,
    MDY
}
