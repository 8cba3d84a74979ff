"""Export of pictures to figures and animations."""
