#include "base/errors.h"

#include <stdio.h>

VALUE skerry_error;
VALUE shape_error;
VALUE cast_error;

/* Statuses without an entry raise Skerry::Error itself. */
static VALUE class_of_status[SKR_ERROR_LINALG + 1];

void outcome_record(Outcome* outcome, skr_status status) {
  outcome->status = status;
  if (status != SKR_OK) {
    (void)snprintf(outcome->message, sizeof outcome->message, "%s", skr_last_error());
  }
}

void outcome_check(const Outcome* outcome) {
  const skr_status status = outcome->status;
  if (status == SKR_OK) {
    return;
  }
  const bool listed = status > 0 && status <= SKR_ERROR_LINALG && class_of_status[status] != 0;
  rb_exc_raise(rb_exc_new_str(listed ? class_of_status[status] : skerry_error,
                              rb_utf8_str_new_cstr(outcome->message)));
}

void check_status(skr_status status) {
  Outcome outcome;
  outcome_record(&outcome, status);
  outcome_check(&outcome);
}

void define_errors(VALUE skerry, VALUE narray) {
  skerry_error = rb_define_class_under(skerry, "Error", rb_eStandardError);
  shape_error = rb_define_class_under(narray, "ShapeError", skerry_error);
  cast_error = rb_define_class_under(narray, "CastError", skerry_error);
  rb_define_class_under(narray, "DimensionError", skerry_error);
  rb_define_class_under(narray, "OperationError", skerry_error);
  rb_define_class_under(narray, "ValueError", skerry_error);
  const VALUE device_error = rb_define_class_under(skerry, "DeviceError", skerry_error);

  VALUE* classes = class_of_status;
  classes[SKR_ERROR_ARGUMENT] = rb_eArgError;
  classes[SKR_ERROR_SHAPE] = shape_error;
  classes[SKR_ERROR_TYPE] = rb_eTypeError;
  classes[SKR_ERROR_INDEX] = rb_eIndexError;
  classes[SKR_ERROR_OUT_OF_MEMORY] =
      rb_define_class_under(skerry, "OutOfMemoryError", skerry_error);
  classes[SKR_ERROR_NOT_SUPPORTED] =
      rb_define_class_under(skerry, "NotSupportedError", skerry_error);
  classes[SKR_ERROR_FILE] = rb_define_class_under(skerry, "FileError", skerry_error);
  classes[SKR_ERROR_LINALG] = rb_define_class_under(skerry, "LinalgError", skerry_error);
  classes[SKR_ERROR_DEVICE] = device_error;
  classes[SKR_ERROR_NO_DEVICE] = rb_define_class_under(skerry, "NoDeviceError", device_error);
  classes[SKR_ERROR_DEVICE_LOST] = rb_define_class_under(skerry, "DeviceLostError", device_error);
  classes[SKR_ERROR_COMPILE] = rb_define_class_under(skerry, "CompileError", device_error);
}
