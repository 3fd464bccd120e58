package dev.openrec.core.catalog;

/**
 * One problem that a catalog check found, with the way to fix it.
 *
 * @param kind a stable code for scripts to match on
 * @param subject the feature, file, key or table that has the problem
 */
public record DriftFinding(String kind, String subject, String detail, String remedy) {}
