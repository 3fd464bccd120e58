package dev.openrec.core.catalog;

/**
 * One piece of drift.
 *
 * @param kind a word that programs can rely on
 * @param subject the feature, file, key or table that it is about
 */
public record DriftFinding(String kind, String subject, String detail, String remedy) {}
