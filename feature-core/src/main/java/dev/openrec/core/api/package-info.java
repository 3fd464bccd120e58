/**
 * The public API of feature-core; start at {@link dev.openrec.core.api.FeatureCalculator}. Every other package of
 * openrec is internal, and may change in any release.
 */
@NullMarked
package dev.openrec.core.api;

import org.jspecify.annotations.NullMarked;
