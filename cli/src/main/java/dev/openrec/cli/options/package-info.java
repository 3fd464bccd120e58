/** The picocli mixins for flags that commands of several families take. */
@NullMarked
package dev.openrec.cli.options;

import org.jspecify.annotations.NullMarked;
