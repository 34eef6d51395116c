/** User-configurable settings of a lake. */
@NullMarked
package io.shoveler.ducklake.settings;

import org.jspecify.annotations.NullMarked;
